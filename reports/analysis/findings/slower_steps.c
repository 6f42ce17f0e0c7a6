/* Steps that get slower. Samples cannot count steps, but a function that does the same work in each
 * loses share as the steps lengthen. So this looks for functions whose share of the work rises
 * gradually, and takes the others as the clock. */
#include "reports/analysis/findings/over_time.h"
#include "reports/analysis/time_axis/trend.h"

enum { LEAST_EPOCHS = 24, PARTS = 6 };

static const double LEAST_SHARE = 0.1, LEAST_STAGE_SHARE = 0.4, LEAST_SLOWDOWN = 1.3;
/* Of the work. The second is what the steady functions must keep to the end. */
static const double LEAST_FUNCTION_SHARE = 0.02, LEAST_STEADY_SHARE = 0.02;
/* In standard errors. */
static const double LEAST_CERTAINTY = 5, LEAST_CERTAINTY_BESIDE_JUMP = 2.5;
static const double LEAST_SLOPE_BESIDE_JUMP = 1.0 / 3;

struct drift {
    const struct epoch_profile *profile;
    struct epoch_range stage, early, late;
    struct epoch_series work;
    struct epoch_series growing; /* the part of it in `growers` */
    function_times growers;      /* each with its share's slope for seconds */
};

/* Rows in square brackets and waits for threads are not a step's work. */
static bool is_step_work(const struct model *model, uint32_t number)
{
    const struct function *function = model_function(model, number);
    return function_is_work(function) && function->module && function->group != GROUP_OMP &&
           function->group != GROUP_PTHREAD;
}

static double share_in(const struct drift *drift, const struct epoch_series *seconds,
                       struct epoch_range range)
{
    double work = epoch_range_sum(&drift->work, range);
    return work > 0 ? epoch_range_sum(seconds, range) / work : 0;
}

static void add_epochs(struct epoch_series *sum, const struct epoch_series *more, uint32_t count)
{
    for (uint32_t epoch = 0; epoch < count; epoch++)
        sum->values[epoch] += more->values[epoch];
}

/* False if most of the program's functions gain: then it is the few others that get faster. */
static bool find_growers(struct drift *drift)
{
    const struct epoch_profile *profile = drift->profile;
    const struct profiled_function *end = profile->functions + profile->function_count;
    for (const struct profiled_function *row = profile->functions; row < end; row++)
        if (is_step_work(profile->model, row->function))
            add_epochs(&drift->work, &row->seconds, profile->count);
    int gaining = 0, losing = 0;
    for (const struct profiled_function *row = profile->functions; row < end; row++) {
        if (!is_step_work(profile->model, row->function) ||
            share_in(drift, &row->seconds, drift->stage) < LEAST_FUNCTION_SHARE)
            continue;
        struct share_trend trend = share_trend_of(
            (struct share_series){row->seconds.values, drift->work.values}, drift->stage);
        if (model_function(profile->model, row->function)->group == GROUP_USER)
            ++*(trend.slope > 0 ? &gaining : &losing);
        if (trend.certainty < LEAST_CERTAINTY)
            continue;
        add_epochs(&drift->growing, &row->seconds, profile->count);
        *ARRAY_ADD(drift->growers) = (struct function_seconds){row->function, trend.slope, NULL};
    }
    function_times_sort(profile->model, &drift->growers);
    return drift->growers.count && gaining <= MAX(losing, 1);
}

static bool is_gradual(const struct drift *drift)
{
    struct share_series shares = {drift->growing.values, drift->work.values};
    struct share_trend beside_jump = share_trend_beside_jump(shares, drift->stage);
    return beside_jump.certainty >= LEAST_CERTAINTY_BESIDE_JUMP &&
           beside_jump.slope >=
               LEAST_SLOPE_BESIDE_JUMP * share_trend_of(shares, drift->stage).slope;
}

static void report(struct inquiry *inquiry, const struct drift *drift)
{
    const struct model *model = inquiry->model;
    double early = share_in(drift, &drift->growing, drift->early);
    double late = share_in(drift, &drift->growing, drift->late);
    if (1 - late < LEAST_STEADY_SHARE || (1 - early) / (1 - late) < LEAST_SLOWDOWN)
        return;
    double kept = (1 - share_in(drift, &drift->growing, drift->stage)) / (1 - early);
    double saving = (1 - kept) * epoch_range_sum(&drift->work, drift->stage), slopes = 0;
    ARRAY_EACH (grower, drift->growers)
        slopes += grower->seconds;
    ARRAY_EACH (grower, drift->growers)
        claim_function(inquiry, grower->function, saving * grower->seconds / slopes);
    double seconds = claims_settle(inquiry, LEAST_SHARE);
    if (seconds <= 0)
        return;
    AUTO_FREE char *names = largest_functions_text(inquiry, &drift->growers);
    inquiry_add(inquiry, "slower_steps", seconds,
                "Steps get slower, in %s: from %.1f s to %.1f s, that grows steadily from %.0f%% "
                "to %.0f%% of the work, so unless the rest gets faster, late steps take %.1f times "
                "as long as early ones; keeping the early pace",
                names, time_axis_edge(model, drift->stage.first),
                time_axis_edge(model, drift->stage.end), 100 * early, 100 * late,
                (1 - early) / (1 - late));
}

void find_slower_steps(struct inquiry *inquiry)
{
    const struct epoch_profile *profile = inquiry->epochs;
    if (!profile)
        return;
    struct drift drift = {.profile = profile};
    ARRAY_EACH (stage, inquiry->stages)
        if (stage->end - stage->first > drift.stage.end - drift.stage.first)
            drift.stage = *stage;
    uint32_t epochs = drift.stage.end - drift.stage.first;
    drift.early = (struct epoch_range){drift.stage.first, drift.stage.first + epochs / PARTS};
    drift.late = (struct epoch_range){drift.stage.end - epochs / PARTS, drift.stage.end};
    if (epochs >= LEAST_EPOCHS && epochs >= LEAST_STAGE_SHARE * profile->count &&
        find_growers(&drift) && is_gradual(&drift))
        report(inquiry, &drift);
    free(drift.growers.items);
}
