/* What the ranks did in each epoch. It is in seconds, summed over ranks, whatever the model's
 * measure and its filters on stacks. After history_finish(), all its series have one grid. */
#pragma once

#include "base/map.h"
#include "reports/model/epoch_series.h"

/* A function's time as tables charge it. */
struct function_history {
    uint32_t function;
    struct epoch_series wall; /* the main thread's */
    struct epoch_series cpu;  /* that of all threads and processes */
    /* The same as `wall`, with each rank's times its weight in `sums[HISTORY_LATE]`. */
    struct epoch_series late;
};

enum history_sum {
    HISTORY_WALL, /* the main thread's time, of which the next four are parts */
    /* These two are as for struct rank_use, with a core or without. */
    HISTORY_USEFUL,
    HISTORY_MPI,
    HISTORY_QUEUED,         /* waiting for a core */
    HISTORY_QUEUED_AT_WORK, /* the same, outside MPI */
    /* The main thread's time, weighted so steeply by how much more than usual a rank works in the
     * epoch that only the latest ranks count. */
    HISTORY_LATE,
    HISTORY_CPU,
    HISTORY_MAIN_CPU,
    /* As in struct efficiency_sums. */
    HISTORY_THREADS_USEFUL,
    HISTORY_THREADS_OFFERED,
    HISTORY_SUMS
};

/* The most of any rank. */
enum history_peak {
    HISTORY_MEMORY,               /* resident bytes */
    HISTORY_QUEUED_SHARE,         /* of the epoch */
    HISTORY_QUEUED_AT_WORK_SHARE, /* the same, outside MPI */
    HISTORY_PEAKS
};

/* All zeros unless the rank's memory keeps growing. */
struct memory_trend {
    float bytes_per_second; /* lately */
    float growth_bytes;
    float growth_seconds;
};

enum { WHOLE_EPOCH = UINT8_MAX };

struct rank_history {
    struct epoch_grid grid;
    uint8_t useful[MAX_EPOCHS]; /* in parts of WHOLE_EPOCH */
    struct {
        float last_bytes;
        struct memory_trend trend;
    } memory;
};

struct history {
    ARRAY(struct function_history) functions;
    struct map function_numbers;
    struct epoch_series sums[HISTORY_SUMS];
    struct epoch_series peaks[HISTORY_PEAKS];
    ARRAY(struct rank_history) ranks; /* that have epochs, in the order of the overview's */
};

/* Makes it if need be. The table is bounded, so this may give NULL; half of it is kept for the
 * functions that are large. The pointer lasts until the next one is made. */
struct function_history *history_of_function(struct history *history, uint32_t function,
                                             bool is_large);
void history_finish(struct history *history);

static inline const struct epoch_grid *history_grid(const struct history *history)
{
    return &history->sums[HISTORY_WALL].grid;
}

/* Fills in the rank's useful seconds in each of the history's epochs. */
void history_rank_useful(const struct history *history, const struct rank_history *rank,
                         double seconds[MOST_RUN_EPOCHS]);

void history_free(struct history *history);
