#include "reports/model/efficiency.h"

#include <math.h>

#include "reports/model/spread.h"

/* Sums of multiples of this are exact, so they do not depend on how ranks are grouped. */
static const double GRAIN = 0x1p-20;

/* Among fewer ranks, sampling noise adds too little to tell from true differences in length. */
enum { LEVELS_PER_DOUBLING = 64, MANY_RANKS = 32, MOST_REFINEMENTS = 100 };

const struct efficiency no_efficiency = {NAN, NAN, NAN, NAN};

struct useful_level *efficiency_level(struct efficiency_sums *sums, uint32_t number)
{
    size_t at = 0;
    while (at < sums->levels.count && sums->levels.items[at].number > number)
        at++;
    if (at < sums->levels.count && sums->levels.items[at].number == number)
        return &sums->levels.items[at];
    *ARRAY_ADD(sums->levels) = (struct useful_level){0};
    struct useful_level *levels = sums->levels.items;
    memmove(&levels[at + 1], &levels[at], (sums->levels.count - 1 - at) * sizeof *levels);
    levels[at] = (struct useful_level){.number = number};
    while (levels[0].number - levels[sums->levels.count - 1].number >= LEVELS_PER_DOUBLING)
        sums->levels.count--;
    return at < sums->levels.count ? &levels[at] : NULL;
}

static double in_grains(double seconds)
{
    return round(MAX(seconds, 0) / GRAIN) * GRAIN;
}

void efficiency_add_rank(struct efficiency_sums *sums, struct rank_use use)
{
    double length = in_grains(use.length), useful = MIN(in_grains(use.useful), length);
    double offered = in_grains(MAX(use.threads, 1) * useful);
    sums->length += length;
    sums->longest = MAX(sums->longest, length);
    sums->useful += useful;
    sums->most_useful = MAX(sums->most_useful, useful);
    sums->threads_offered += offered;
    sums->threads_useful += use.threads > 1 ? MIN(in_grains(use.threads_useful), offered) : offered;
    sums->uses_mpi |= use.uses_mpi;
    sums->has_team |= use.threads > 1;
    struct useful_level *level =
        useful > 0 ? efficiency_level(sums, (uint32_t)(log2(useful / GRAIN) * LEVELS_PER_DOUBLING))
                   : NULL;
    if (level) {
        level->ranks++;
        level->useful += useful;
    }
}

/* By how many standard deviations the largest of `count` normal values lies above their mean. This
 * is Blom's quantile, in Hastings's approximation. */
static double expected_excess(double count)
{
    if (count < 2)
        return 0;
    double root = sqrt(-2 * log(0.625 / (count + 0.25)));
    return root - (2.30753 + 0.27061 * root) / (1 + root * (0.99229 + 0.04481 * root));
}

/* The levels from `useful` up, as one. */
static struct useful_level levels_from(const struct efficiency_sums *sums, double useful)
{
    struct useful_level above = {0};
    ARRAY_EACH (level, sums->levels)
        if (level == sums->levels.items || level->useful >= useful * level->ranks) {
            above.ranks += level->ranks;
            above.useful += level->useful;
        }
    return above;
}

struct noise {
    double sample_seconds;
    double length;
    double of_length; /* its standard deviation */
};

/* Samples part a known length into useful time and MPI, so their noise is binomial. */
static double deviation_at(const struct noise *noise, double useful)
{
    double share = MIN(useful / noise->length, 1);
    return hypot(sqrt(noise->length * share * (1 - share) * noise->sample_seconds),
                 share * noise->of_length);
}

/* The busiest ranks scatter around their true time, so half of them lie above it, and the more they
 * are, the further up lies the greatest. This seeks the lowest time that explains the greatest. */
static double true_most_useful(const struct efficiency_sums *sums, double mean,
                               const struct noise *noise)
{
    double most = sums->most_useful, estimate = mean;
    for (int round = 0; round < MOST_REFINEMENTS; round++) {
        double busiest = 2 * levels_from(sums, estimate).ranks - 1;
        estimate = MAX(estimate, most - expected_excess(busiest) * deviation_at(noise, estimate));
    }
    /* Long stretches of work are sampled with less noise than assumed, and then scatter less. */
    struct useful_level scattered = levels_from(sums, most - 2 * (most - estimate));
    return MIN(MAX(estimate, scattered.useful / MAX(scattered.ranks, 1)), most);
}

static double factor_or_one(double factor)
{
    return isnan(factor) ? 1 : factor;
}

struct efficiency efficiency_of(const struct efficiency_sums *sums, size_t ranks,
                                double sample_seconds)
{
    bool has_ranks = ranks > 1 || sums->uses_mpi;
    if (sums->longest <= 0 || !(has_ranks || sums->has_team))
        return no_efficiency;
    double mean = sums->useful / (double)ranks, mean_length = sums->length / (double)ranks;
    struct noise noise = {sample_seconds, sums->longest, 0};
    if (ranks >= MANY_RANKS &&
        imbalance_is_noise(mean_length, sums->longest, ranks, sample_seconds))
        noise = (struct noise){sample_seconds, mean_length,
                               (sums->longest - mean_length) / expected_excess((double)ranks)};
    double most = true_most_useful(sums, mean, &noise);
    struct efficiency efficiency = {
        .load_balance = has_ranks && most > 0 ? mean / most : NAN,
        .communication = sums->uses_mpi ? MIN(most / noise.length, 1) : NAN,
        .openmp = sums->has_team && mean > 0 ? sums->threads_useful / sums->threads_offered : NAN};
    efficiency.parallel = factor_or_one(efficiency.load_balance) *
                          factor_or_one(efficiency.communication) *
                          factor_or_one(efficiency.openmp);
    return efficiency;
}

void efficiency_sums_free(struct efficiency_sums *sums)
{
    free(sums->levels.items);
}
