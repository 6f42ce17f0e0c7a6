#include "reports/analysis/time_axis/phase_cuts.h"

#include <math.h>

/* The ratio of variances that makes a function's change count. Chance gives about 15 for the best
 * of all ranges, and so does a run of four long steps. */
static const double LEAST_VARIANCE_RATIO = 24;
/* A phase differs from its neighbours in this share of its time, and that makes up this share of
 * the run. */
static const double LEAST_DISTANCE = 0.2, LEAST_SHARE_OF_RUN = 0.03;
static const double LEAST_STAGE_DISTANCE = 0.6;

enum { LEAST_SAMPLES = 10 };

/* Running sums over the epochs, so that any range's take two look-ups. */
struct running_sums {
    double seconds[MOST_RUN_EPOCHS + 1];
    double squares[MOST_RUN_EPOCHS + 1]; /* of the share, times the epoch's seconds */
};

struct cutting {
    const struct epoch_profile *profile;
    double least_seconds;
    struct running_sums all;
    struct running_sums queued; /* on the rank that waits longest for a core */
    struct running_sums functions[MOST_PROFILED_FUNCTIONS];
    bool is_mpi[MOST_PROFILED_FUNCTIONS];
    phase_list phases;
};

static double in_range(const double *sums, struct epoch_range range)
{
    return sums[range.end] - sums[range.first];
}

static void sum_up(struct running_sums *sums, const struct epoch_profile *profile,
                   const double *seconds)
{
    for (uint32_t epoch = 0; epoch < profile->count; epoch++) {
        double whole = profile->seconds.values[epoch];
        sums->seconds[epoch + 1] = sums->seconds[epoch] + seconds[epoch];
        sums->squares[epoch + 1] =
            sums->squares[epoch] + (whole > 0 ? seconds[epoch] * seconds[epoch] / whole : 0);
    }
}

static struct cutting *cutting_new(const struct epoch_profile *profile)
{
    const struct model *model = profile->model;
    struct cutting *cutting = xcalloc(1, sizeof *cutting);
    cutting->profile = profile;
    sum_up(&cutting->all, profile, profile->seconds.values);
    cutting->least_seconds = MAX(LEAST_SHARE_OF_RUN * cutting->all.seconds[profile->count],
                                 LEAST_SAMPLES * profile->sample_seconds);
    double queued[MOST_RUN_EPOCHS];
    for (uint32_t epoch = 0; epoch < profile->count; epoch++)
        queued[epoch] = profile->seconds.values[epoch] *
                        model->history.peaks[HISTORY_QUEUED_SHARE].values[epoch];
    sum_up(&cutting->queued, profile, queued);
    for (size_t i = 0; i < profile->function_count; i++) {
        const struct function *function = model_function(model, profile->functions[i].function);
        sum_up(&cutting->functions[i], profile, profile->functions[i].seconds.values);
        cutting->is_mpi[i] = function_is_mpi(function) && !is_startup_name(function->name);
    }
    return cutting;
}

/* The variance that is explained by telling `inner` from the rest of `outer`; 0 if they are not
 * different enough to be phases. */
static double gain_of(const struct cutting *cutting, struct epoch_range outer,
                      struct epoch_range inner)
{
    double whole = in_range(cutting->all.seconds, outer);
    double inside = in_range(cutting->all.seconds, inner), outside = whole - inside;
    if (MIN(inside, outside) < cutting->least_seconds)
        return 0;
    double freedom = MAX((double)(outer.end - outer.first) - 2, 1);
    double gain = 0, gained = 0, lost = 0, in_mpi = 0;
    for (size_t i = 0; i < cutting->profile->function_count; i++) {
        const struct running_sums *sums = &cutting->functions[i];
        double seconds = in_range(sums->seconds, outer), share = seconds / whole;
        if (seconds <= 0)
            continue;
        double within = in_range(sums->seconds, inner);
        double change = within / inside - (seconds - within) / outside;
        double explained = change * change * inside * outside / whole;
        double unexplained = in_range(sums->squares, outer) - seconds * share - explained;
        double noise =
            MAX(unexplained / freedom, share * (1 - share) * cutting->profile->sample_seconds);
        if (explained < LEAST_VARIANCE_RATIO * noise)
            continue;
        gain += explained;
        *(change > 0 ? &gained : &lost) += change;
        in_mpi += cutting->is_mpi[i] ? change : 0;
    }
    /* While one rank lacks a core, the others wait for it in MPI. */
    double queued = in_range(cutting->queued.seconds, inner);
    queued = in_mpi > 0 ? queued / inside
                        : (in_range(cutting->queued.seconds, outer) - queued) / outside;
    double distance = MAX(gained, -lost) - MIN(fabs(in_mpi), 2 * queued);
    return distance >= LEAST_DISTANCE && distance * MIN(inside, outside) >= cutting->least_seconds
               ? gain
               : 0;
}

static void cut(struct cutting *cutting, struct epoch_range outer)
{
    struct epoch_range best = outer;
    double best_gain = 0;
    /* A range that reaches the end is the rest of one that starts at the beginning. */
    for (uint32_t first = outer.first; first < outer.end; first++)
        for (uint32_t end = first + 1; end < outer.end; end++) {
            double gain = gain_of(cutting, outer, (struct epoch_range){first, end});
            best = gain > best_gain ? (struct epoch_range){first, end} : best;
            best_gain = MAX(gain, best_gain);
        }
    if (best_gain <= 0) {
        *ARRAY_ADD(cutting->phases) = outer;
        return;
    }
    if (best.first > outer.first)
        cut(cutting, (struct epoch_range){outer.first, best.first});
    cut(cutting, best);
    cut(cutting, (struct epoch_range){best.end, outer.end});
}

static void join_to_next(phase_list *phases, size_t index)
{
    phases->items[index + 1].first = phases->items[index].first;
    phases->count--;
    memmove(&phases->items[index], &phases->items[index + 1],
            (phases->count - index) * sizeof *phases->items);
}

/* Cutting out a range makes two cuts, of which one may part nothing but a sliver or two alike. Of
 * such neighbours, the most alike are joined first. */
static void join_false_cuts(struct cutting *cutting)
{
    phase_list *phases = &cutting->phases;
    for (;;) {
        size_t weakest = phases->count;
        double least = INFINITY;
        for (size_t i = 0; i + 1 < phases->count; i++) {
            struct epoch_range one = phases->items[i], next = phases->items[i + 1];
            double distance = epoch_profile_distance(cutting->profile, one, next);
            double shorter =
                MIN(in_range(cutting->all.seconds, one), in_range(cutting->all.seconds, next));
            if (distance < least &&
                (distance < LEAST_DISTANCE || distance * shorter < cutting->least_seconds)) {
                weakest = i;
                least = distance;
            }
        }
        if (weakest == phases->count)
            return;
        join_to_next(phases, weakest);
    }
}

phase_list phases_cut(const struct epoch_profile *profile)
{
    AUTO_FREE struct cutting *cutting = cutting_new(profile);
    cut(cutting, (struct epoch_range){0, profile->count});
    join_false_cuts(cutting);
    return cutting->phases;
}

phase_list stages_cut(const struct epoch_profile *profile)
{
    phase_list phases = phases_cut(profile), stages = {0};
    ARRAY_EACH (phase, phases) {
        if (!stages.count ||
            epoch_profile_distance(profile, phase[-1], *phase) >= LEAST_STAGE_DISTANCE)
            *ARRAY_ADD(stages) = *phase;
        stages.items[stages.count - 1].end = phase->end;
    }
    free(phases.items);
    return stages;
}
