/* The run as one profile for each epoch, over its largest functions: what phases and trends are
 * found in. The wait for a core is left out, since it says nothing of the program. */
#pragma once

#include "reports/model/model.h"

enum { MOST_PROFILED_FUNCTIONS = 64 };

/* The epochs from `first` up to `end`. */
struct epoch_range {
    uint32_t first;
    uint32_t end;
};

struct profiled_function {
    uint32_t function;
    /* Its share of the epoch, times the epoch's `seconds`. */
    struct epoch_series seconds;
};

struct epoch_profile {
    const struct model *model;
    enum clock_kind clock;
    uint32_t count; /* of epochs */
    /* Of the run that lie in the epoch, less the share that the ranks waited for a core. */
    struct epoch_series seconds;
    double sample_seconds; /* what one sample of one rank adds to those */
    size_t function_count;
    struct profiled_function functions[MOST_PROFILED_FUNCTIONS];
};

/* Why the run cannot be followed through time, worded like an error; or NULL if it can. */
const char *time_axis_absence(const struct model *model);
/* The main thread's, unless it only waits for other threads. */
enum clock_kind time_axis_clock(const struct model *model);
/* When an epoch begins, in seconds since the first rank's start, and never outside the run. */
double time_axis_edge(const struct model *model, uint32_t epoch);

static inline double epoch_range_seconds(const struct model *model, struct epoch_range range)
{
    return time_axis_edge(model, range.end) - time_axis_edge(model, range.first);
}

static inline double epoch_range_sum(const struct epoch_series *series, struct epoch_range range)
{
    return epoch_series_sum(series, range.first, range.end);
}

/* The function's, or for NULL that of all functions. */
const struct epoch_series *history_on_clock(const struct model *model,
                                            const struct function_history *row,
                                            enum clock_kind clock);

struct function_seconds {
    uint32_t function;
    double seconds; /* summed over ranks */
    const struct function_history *history;
};

typedef ARRAY(struct function_seconds) function_times;

/* Those with any time in the range, the largest first. The caller frees the list. */
function_times functions_in_range(const struct model *model, struct epoch_range range,
                                  enum clock_kind clock);
/* Sorts them so. A tie does not depend on how the ranks were merged. */
void function_times_sort(const struct model *model, function_times *times);
bool function_is_wait_for_core(const struct model *model, uint32_t function);

/* The model must have a time axis. The caller frees the result. */
struct epoch_profile *epoch_profile_of(const struct model *model, enum clock_kind clock);

/* The share of the time that would have to change its function to turn one range's profile into
 * the other's: 0 if they are alike, and 1 if they have nothing in common. */
double epoch_profile_distance(const struct epoch_profile *profile, struct epoch_range one,
                              struct epoch_range other);
