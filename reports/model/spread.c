#include "reports/model/spread.h"

#include <math.h>

static const double FALSE_ALARM_RATE = 0.01;

int compare_ranks(const void *left, const void *right)
{
    return COMPARE(*(const unsigned *)left, *(const unsigned *)right);
}

size_t rank_list_find(const rank_list *ranks, unsigned rank)
{
    const unsigned *found = bsearch(&rank, ranks->items, ranks->count, sizeof rank, compare_ranks);
    return found ? (size_t)(found - ranks->items) : ranks->count;
}

static void include(struct spread *spread, const struct spread *later)
{
    if (!spread->seen || later->min < spread->min) {
        spread->min = later->min;
        spread->min_rank = later->min_rank;
    }
    if (!spread->seen || later->max > spread->max) {
        spread->max = later->max;
        spread->max_rank = later->max_rank;
    }
    spread->sum += later->sum;
    spread->seen += later->seen;
}

static void include_one(struct spread *spread, unsigned rank, double value)
{
    include(spread, &(struct spread){value, value, value, rank, rank, 1});
}

static void include_zeros(struct spread *spread, const rank_list *ranks, size_t until)
{
    if (spread->seen < until)
        include_one(spread, ranks->items[spread->seen], 0);
    spread->seen = until;
}

void spread_add(struct spread *spread, const rank_list *ranks, double value)
{
    include_zeros(spread, ranks, ranks->count - 1);
    include_one(spread, ranks->items[ranks->count - 1], value);
}

void spread_merge(struct spread *spread, const rank_list *ranks, size_t before,
                  const struct spread *later)
{
    if (!later->seen)
        return;
    if (spread->seen <= before) {
        include_zeros(spread, ranks, before);
        include(spread, later);
        return;
    }
    include_zeros(spread, ranks, MAX(spread->seen, before + later->seen));
    spread->sum += later->sum;
    spread->max_rank = later->max > spread->max ? later->max_rank : spread->max_rank;
    spread->max = MAX(spread->max, later->max);
}

struct spread spread_over(struct spread spread, const rank_list *ranks)
{
    include_zeros(&spread, ranks, ranks->count);
    return spread;
}

void spread_join(struct spread *spread, const rank_list *ranks, const struct spread *other)
{
    if (!spread->seen || !other->seen) {
        *spread = spread->seen ? *spread : *other;
        return;
    }
    struct spread one = spread_over(*spread, ranks), two = spread_over(*other, ranks);
    *spread = one.max + two.min >= two.max + one.min ? one : two;
    spread->sum = one.sum + two.sum;
    spread->min = one.min + two.min;
    spread->max =
        MAX(MAX(one.max + two.min, two.max + one.min), spread->sum / (double)ranks->count);
}

double imbalance_percent(double mean, double max, size_t ranks)
{
    double count = (double)ranks;
    return max > 0 && ranks > 1 ? 100 * (max - mean) / max * count / (count - 1) : 0;
}

/* A rank's sample count is about Poisson. This is Bernstein's bound on the largest of them. */
bool imbalance_is_noise(double mean, double max, size_t ranks, double seconds_per_sample)
{
    double count = (double)ranks, surprise = log(count / FALSE_ALARM_RATE);
    double variance = mean * seconds_per_sample * (count - 1) / count;
    return max - mean <= sqrt(2 * surprise * variance) + surprise * seconds_per_sample / 3;
}
