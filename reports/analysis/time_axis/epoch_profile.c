#include "reports/analysis/time_axis/epoch_profile.h"

/* The shares of the wall time that the main thread and the others spend on the CPU. */
static const double IDLE_MAIN_SHARE = 0.2, BUSY_OTHERS_SHARE = 0.3;

const char *time_axis_absence(const struct model *model)
{
    if (model->overview.longest_epoch_ns <= 0 && !model->selection.window.is_set)
        return "this experiment has no time axis, since an older prun recorded it; for phases, "
               "record it again";
    if (model->history.ranks.count != model->overview.ranks.count)
        return "some ranks' epochs are damaged or missing; for phases, choose others with --ranks";
    return history_grid(&model->history)->count ? NULL : "none of these ranks ran in the window";
}

enum clock_kind time_axis_clock(const struct model *model)
{
    const struct history *history = &model->history;
    struct epoch_range run = {0, history_grid(history)->count};
    double main_cpu = epoch_range_sum(&history->sums[HISTORY_MAIN_CPU], run);
    double wall = epoch_range_sum(&history->sums[HISTORY_WALL], run) -
                  epoch_range_sum(&history->sums[HISTORY_QUEUED], run);
    double others_cpu = epoch_range_sum(&history->sums[HISTORY_CPU], run) - main_cpu;
    return main_cpu < IDLE_MAIN_SHARE * wall && others_cpu > BUSY_OTHERS_SHARE * wall ? CLOCK_CPU
                                                                                      : CLOCK_WALL;
}

double time_axis_edge(const struct model *model, uint32_t epoch)
{
    const struct overview *run = &model->overview;
    double date = epoch_grid_date(history_grid(&model->history), epoch);
    return MAX(MIN(date, run->end) - run->start, 0);
}

const struct epoch_series *history_on_clock(const struct model *model,
                                            const struct function_history *row,
                                            enum clock_kind clock)
{
    if (row)
        return clock == CLOCK_WALL ? &row->wall : &row->cpu;
    return &model->history.sums[clock == CLOCK_WALL ? HISTORY_WALL : HISTORY_CPU];
}

static int compare_times(const void *left, const void *right, void *model)
{
    const struct function_seconds *a = left, *b = right;
    return a->seconds != b->seconds ? COMPARE(b->seconds, a->seconds)
                                    : COMPARE(model_function(model, a->function)->key,
                                              model_function(model, b->function)->key);
}

void function_times_sort(const struct model *model, function_times *times)
{
    if (times->count)
        qsort_r(times->items, times->count, sizeof *times->items, compare_times, (void *)model);
}

function_times functions_in_range(const struct model *model, struct epoch_range range,
                                  enum clock_kind clock)
{
    function_times times = {0};
    ARRAY_EACH (row, model->history.functions) {
        double seconds = epoch_range_sum(history_on_clock(model, row, clock), range);
        if (seconds > 0)
            *ARRAY_ADD(times) = (struct function_seconds){row->function, seconds, row};
    }
    function_times_sort(model, &times);
    return times;
}

bool function_is_wait_for_core(const struct model *model, uint32_t function)
{
    return strcmp(model_function(model, function)->name, WAITING_FOR_CORE_NAME) == 0;
}

/* An epoch counts for its length, however many ranks or threads were at work in it. Fills in what
 * turns the history's seconds into the profile's. */
static void weigh_epochs(struct epoch_profile *profile, double *scales)
{
    const struct model *model = profile->model;
    const struct epoch_series *sums = model->history.sums;
    for (uint32_t epoch = 0; epoch < profile->count; epoch++) {
        double wall = sums[HISTORY_WALL].values[epoch];
        double with_core = wall - sums[HISTORY_QUEUED].values[epoch];
        double total = profile->clock == CLOCK_WALL ? with_core : sums[HISTORY_CPU].values[epoch];
        if (wall <= 0 || with_core <= 0 || total <= 0)
            continue;
        double length = epoch_range_seconds(model, (struct epoch_range){epoch, epoch + 1});
        profile->seconds.values[epoch] = length * with_core / wall;
        scales[epoch] = profile->seconds.values[epoch] / total;
    }
}

struct epoch_profile *epoch_profile_of(const struct model *model, enum clock_kind clock)
{
    struct epoch_profile *profile = xcalloc(1, sizeof *profile);
    profile->model = model;
    profile->clock = clock;
    profile->count = history_grid(&model->history)->count;
    profile->sample_seconds =
        longest_sample_seconds(model->overview.first) / (double)model->overview.ranks.count;
    double scales[MOST_RUN_EPOCHS] = {0};
    weigh_epochs(profile, scales);
    struct epoch_range run = {0, profile->count};
    function_times times = functions_in_range(model, run, clock);
    ARRAY_EACH (time, times) {
        const double *seconds = history_on_clock(model, time->history, clock)->values;
        time->seconds = 0;
        for (uint32_t epoch = 0; epoch < profile->count; epoch++)
            time->seconds += scales[epoch] * seconds[epoch];
    }
    function_times_sort(model, &times);
    ARRAY_EACH (time, times) {
        if (profile->function_count == MOST_PROFILED_FUNCTIONS ||
            function_is_wait_for_core(model, time->function))
            continue;
        const double *seconds = history_on_clock(model, time->history, clock)->values;
        struct profiled_function *row = &profile->functions[profile->function_count++];
        row->function = time->function;
        for (uint32_t epoch = 0; epoch < profile->count; epoch++)
            row->seconds.values[epoch] = scales[epoch] * seconds[epoch];
    }
    free(times.items);
    return profile;
}

double epoch_profile_distance(const struct epoch_profile *profile, struct epoch_range one,
                              struct epoch_range other)
{
    double in_one = epoch_range_sum(&profile->seconds, one);
    double in_other = epoch_range_sum(&profile->seconds, other), gained = 0, lost = 0;
    for (size_t i = 0; in_one > 0 && in_other > 0 && i < profile->function_count; i++) {
        const struct epoch_series *seconds = &profile->functions[i].seconds;
        double change =
            epoch_range_sum(seconds, other) / in_other - epoch_range_sum(seconds, one) / in_one;
        *(change > 0 ? &gained : &lost) += change;
    }
    return MAX(gained, -lost);
}
