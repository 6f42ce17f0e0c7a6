#include "reports/merge/rank_history.h"

#include <math.h>

#include "reports/merge/memory_trend.h"
#include "reports/merge/rank_facts.h"

/* A rank that works for a tenth of an epoch more than another weighs 55 times as much. */
static const double LATENESS_STEEPNESS = 40;
static const double LARGE_FUNCTION_SHARE = 0.001;

/* One rank's share of the history. */
struct rank_epochs {
    struct rank_state *rank;
    struct epoch_grid grid;
    struct epoch_series sums[HISTORY_SUMS];
    struct epoch_series peaks[HISTORY_PEAKS];
    double unplaced[MAX_EPOCHS];   /* without a core, at an unknown place */
    double in_runtime[MAX_EPOCHS]; /* OpenMP's */
    double lateness[MAX_EPOCHS];
};

static bool is_host_time(const struct rank_state *rank, const struct profile_cell *cell)
{
    return cell->metric < METRIC_FIRST_COUNTER && rank->uses[cell->thread].class != DEVICE_STREAM;
}

static void add_main_time(struct rank_epochs *epochs, const struct doing *doing, uint32_t epoch,
                          double seconds)
{
    struct epoch_series *sums = epochs->sums;
    sums[HISTORY_WALL].values[epoch] += seconds;
    sums[HISTORY_QUEUED].values[epoch] += doing->lacks_core ? seconds : 0;
    epochs->in_runtime[epoch] += doing->is_in_runtime ? seconds : 0;
    if (doing->is_unplaced) {
        epochs->unplaced[epoch] += seconds;
    } else if (doing->activity == ACTIVITY_MPI) {
        sums[HISTORY_MPI].values[epoch] += seconds;
    } else if (doing->activity != ACTIVITY_STARTUP) {
        sums[HISTORY_USEFUL].values[epoch] += seconds;
        sums[HISTORY_QUEUED_AT_WORK].values[epoch] += doing->lacks_core ? seconds : 0;
    }
}

static void sum_weights(struct rank_epochs *epochs)
{
    const struct rank_state *rank = epochs->rank;
    struct epoch_series *sums = epochs->sums;
    ARRAY_EACH (part, rank->profile->epochs.weights) {
        const struct profile_cell *cell = &rank->profile->cells.items[part->cell];
        const struct thread_use *thread = &rank->uses[cell->thread];
        const struct doing *doing = &rank->doings[part->cell];
        double seconds = (double)part->weight / 1e9;
        if (thread->is_worker && doing_is_useful_to_team(doing) &&
            (is_host_time(rank, cell) || cell->metric == rank->waiting_metric))
            sums[HISTORY_THREADS_USEFUL].values[part->epoch] += seconds;
        if (!is_host_time(rank, cell))
            continue;
        double on_cpu = cell->metric == METRIC_OFF_CPU ? 0 : seconds;
        sums[HISTORY_CPU].values[part->epoch] += on_cpu;
        if (thread->class == MAIN_THREAD) {
            sums[HISTORY_MAIN_CPU].values[part->epoch] += on_cpu;
            add_main_time(epochs, doing, part->epoch, seconds);
        }
    }
}

/* A wait for a core at an unknown place divides like the rest of its epoch. */
static void complete_sums(struct rank_epochs *epochs, uint32_t epoch)
{
    struct epoch_series *sums = epochs->sums;
    double placed = sums[HISTORY_WALL].values[epoch] - epochs->unplaced[epoch];
    double *useful = &sums[HISTORY_USEFUL].values[epoch], *mpi = &sums[HISTORY_MPI].values[epoch];
    double at_work = epochs->unplaced[epoch] * (placed > 1e-9 ? *useful / placed : 1);
    *mpi += placed > 1e-9 ? epochs->unplaced[epoch] * *mpi / placed : 0;
    *useful += at_work;
    sums[HISTORY_QUEUED_AT_WORK].values[epoch] += at_work;
    sums[HISTORY_THREADS_OFFERED].values[epoch] = MAX(epochs->rank->team_size, 1) * *useful;
    sums[HISTORY_THREADS_USEFUL].values[epoch] +=
        *useful - (epochs->rank->team_size > 1 ? epochs->in_runtime[epoch] : 0);
}

static double share_of_wall(const struct rank_epochs *epochs, enum history_sum sum, uint32_t epoch)
{
    double wall = epochs->sums[HISTORY_WALL].values[epoch];
    return wall > 0 ? epochs->sums[sum].values[epoch] / wall : 0;
}

/* A sample falls wholly on one side of an edge, so an epoch's samples are not quite its length. */
static void note_useful_time(const struct rank_epochs *epochs, struct rank_history *history)
{
    const json_t *facts = epochs->rank->profile->facts;
    double start = fact_number(facts, "start"), end = rank_end_date(facts);
    bool has_pauses = fact_number(facts, "paused_seconds") > 0;
    for (uint32_t epoch = 0; epoch < epochs->grid.count; epoch++) {
        double length = MIN(end, epoch_grid_date(&epochs->grid, epoch + 1)) -
                        MAX(start, epoch_grid_date(&epochs->grid, epoch));
        if (has_pauses)
            length = MIN(length, epochs->sums[HISTORY_WALL].values[epoch]);
        double share = share_of_wall(epochs, HISTORY_USEFUL, epoch) * length /
                       epoch_grid_seconds(&epochs->grid);
        history->useful[epoch] = (uint8_t)lround(WHOLE_EPOCH * MIN(MAX(share, 0), 1));
    }
}

/* Against the rank's own habit, since imbalance over the whole run is found apart from this. */
static void weigh_lateness(struct rank_epochs *epochs)
{
    const struct epoch_series *wall = &epochs->sums[HISTORY_WALL];
    double usual = epoch_series_sum(&epochs->sums[HISTORY_USEFUL], 0, epochs->grid.count) /
                   MAX(epoch_series_sum(wall, 0, epochs->grid.count), 1e-9);
    for (uint32_t epoch = 0; epoch < epochs->grid.count; epoch++) {
        epochs->lateness[epoch] =
            exp(LATENESS_STEEPNESS * (share_of_wall(epochs, HISTORY_USEFUL, epoch) - usual));
        epochs->sums[HISTORY_LATE].values[epoch] = epochs->lateness[epoch] * wall->values[epoch];
    }
}

static void note_queueing(struct rank_epochs *epochs)
{
    for (uint32_t epoch = 0; epoch < epochs->grid.count; epoch++) {
        epochs->peaks[HISTORY_QUEUED_SHARE].values[epoch] =
            share_of_wall(epochs, HISTORY_QUEUED, epoch);
        epochs->peaks[HISTORY_QUEUED_AT_WORK_SHARE].values[epoch] =
            share_of_wall(epochs, HISTORY_QUEUED_AT_WORK, epoch);
    }
}

static void note_memory(struct rank_epochs *epochs, struct rank_history *history)
{
    const struct profile *profile = epochs->rank->profile;
    const struct profile_metric *memory = profile_find_metric(profile, PEAK_MEMORY_NAME);
    if (!memory || !memory->by_epoch)
        return;
    uint32_t count = epochs->grid.count;
    for (uint32_t epoch = 0; epoch < count; epoch++)
        epochs->peaks[HISTORY_MEMORY].values[epoch] = (double)memory->by_epoch[epoch];
    /* In the very last epochs, a program is giving its memory back. */
    history->memory.last_bytes =
        (float)epoch_series_max(&epochs->peaks[HISTORY_MEMORY], count - 1 - count / 10, count);
    history->memory.trend =
        memory_trend_of(memory->by_epoch, count, epoch_grid_seconds(&epochs->grid));
}

/* `factors` has one for each epoch, or is NULL. */
static void add_parts(struct epoch_series *series, const struct epoch_grid *grid,
                      const struct epoch_weight *first, const struct epoch_weight *end,
                      const double *factors)
{
    epoch_series_cover(series, *grid, MERGE_SUM);
    for (const struct epoch_weight *part = first; part < end; part++)
        series->values[epoch_grid_index(&series->grid, grid, part->epoch)] +=
            (double)part->weight / 1e9 * (factors ? factors[part->epoch] : 1);
}

static void add_functions(const struct rank_epochs *epochs)
{
    struct rank_state *rank = epochs->rank;
    const struct profile *profile = rank->profile;
    const struct epoch_weight *first = profile->epochs.weights.items, *end;
    double large_ns = LARGE_FUNCTION_SHARE * 1e9 *
                      epoch_series_sum(&epochs->sums[HISTORY_WALL], 0, epochs->grid.count);
    for (size_t done = 0; done < profile->epochs.weights.count; first = end) {
        for (end = first; done < profile->epochs.weights.count && end->cell == first->cell; end++)
            done++;
        const struct profile_cell *cell = &profile->cells.items[first->cell];
        uint32_t function = rank->charged_functions.items[first->cell];
        struct function_history *row = is_host_time(rank, cell)
                                           ? history_of_function(&rank->model->history, function,
                                                                 (double)cell->weight >= large_ns)
                                           : NULL;
        if (row && cell->metric != METRIC_OFF_CPU)
            add_parts(&row->cpu, &epochs->grid, first, end, NULL);
        if (row && rank->uses[cell->thread].class == MAIN_THREAD) {
            add_parts(&row->wall, &epochs->grid, first, end, NULL);
            add_parts(&row->late, &epochs->grid, first, end, epochs->lateness);
        }
    }
}

void rank_history_add(struct rank_state *rank)
{
    struct history *history = &rank->model->history;
    /* A rank that a window misses has no epochs left, but lacks none. */
    if (!rank->profile->epochs.count && !rank->model->selection.window.is_set)
        return;
    struct rank_history *own = ARRAY_ADD(history->ranks);
    if (!rank->profile->epochs.count)
        return;
    struct rank_epochs epochs = {rank, .grid = epoch_grid_of(&rank->profile->epochs)};
    own->grid = epochs.grid;
    sum_weights(&epochs);
    for (uint32_t epoch = 0; epoch < epochs.grid.count; epoch++)
        complete_sums(&epochs, epoch);
    weigh_lateness(&epochs);
    add_functions(&epochs);
    note_useful_time(&epochs, own);
    note_queueing(&epochs);
    note_memory(&epochs, own);
    for (int sum = 0; sum < HISTORY_SUMS; sum++) {
        epochs.sums[sum].grid = epochs.grid;
        epoch_series_add(&history->sums[sum], &epochs.sums[sum], MERGE_SUM);
    }
    for (int peak = 0; peak < HISTORY_PEAKS; peak++) {
        epochs.peaks[peak].grid = epochs.grid;
        epoch_series_add(&history->peaks[peak], &epochs.peaks[peak], MERGE_MAX);
    }
}
