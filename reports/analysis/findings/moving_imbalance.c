/* Imbalance that moves from rank to rank, and so cancels over the run. In each stretch of the run,
 * the busiest rank works longer than the mean one. The sum of that, less what holds for the run as
 * a whole, is the imbalance that moves. */
#include "reports/analysis/caveats.h"
#include "reports/analysis/findings/over_time.h"

static const double LEAST_SHARE = 0.1;

/* Stretches are 1, 2, 4 and more epochs long. Short ones show quick turns, and long ones have less
 * noise. The last is the whole run. */
enum { LEVELS = 9, LEAST_SAMPLES = 4 };

/* The ranks' work in one stretch. */
struct stretch {
    double sum;
    double squares;
    double max;
    size_t latest; /* the index of the rank with that */
};

struct stretches {
    struct stretch at[LEVELS][MOST_RUN_EPOCHS];
};

static uint32_t count_at(const struct model *model, int level)
{
    return (history_grid(&model->history)->count + (1U << level) - 1) >> level;
}

static struct epoch_range range_at(const struct model *model, int level, uint32_t index)
{
    return (struct epoch_range){index << level,
                                MIN((index + 1) << level, history_grid(&model->history)->count)};
}

static void add_rank(const struct model *model, struct stretches *stretches, size_t rank)
{
    double work[MOST_RUN_EPOCHS + 1] = {0};
    history_rank_useful(&model->history, &model->history.ranks.items[rank], work);
    for (int level = 0; level < LEVELS; level++) {
        size_t count = count_at(model, level);
        for (size_t i = 0; i < count; i++) {
            struct stretch *stretch = &stretches->at[level][i];
            stretch->sum += work[i];
            stretch->squares += work[i] * work[i];
            stretch->latest = work[i] > stretch->max ? rank : stretch->latest;
            stretch->max = MAX(stretch->max, work[i]);
        }
        work[count] = 0;
        for (size_t i = 0; 2 * i < count; i++)
            work[i] = work[2 * i] + work[2 * i + 1];
    }
}

/* The busiest rank's work beyond the mean. The largest of many noisy values is too large, so unless
 * it stands out by itself, it is cut down to the part of the ranks' variance that is not noise. */
static double true_excess(const struct inquiry *inquiry, const struct stretch *stretch,
                          double length)
{
    size_t count = inquiry->model->history.ranks.count;
    double ranks = (double)count, mean = stretch->sum / ranks;
    double samples = length / inquiry->sample_seconds;
    if (samples < LEAST_SAMPLES)
        return 0;
    if (!imbalance_is_noise(mean, stretch->max, count, inquiry->sample_seconds))
        return stretch->max - mean;
    double variance = (stretch->squares - stretch->sum * mean) / (ranks - 1);
    /* A rank's samples of work are binomial. */
    double noise = MAX(mean * length - stretch->squares / ranks, 0) / (samples - 1);
    return variance > noise ? (stretch->max - mean) * (1 - noise / variance) : 0;
}

/* Only the others' wait in MPI is lost. */
static double lost_in(const struct inquiry *inquiry, const struct stretches *stretches, int level,
                      uint32_t index)
{
    const struct model *model = inquiry->model;
    const struct history *history = &model->history;
    struct epoch_range range = range_at(model, level, index);
    double excess =
        true_excess(inquiry, &stretches->at[level][index], epoch_range_seconds(model, range));
    double in_mpi =
        epoch_range_sum(&history->sums[HISTORY_MPI], range) / (double)history->ranks.count;
    return MIN(excess, in_mpi);
}

/* The most by which ranks that lacked cores can have held up the others. */
static double lost_to_cores(const struct model *model)
{
    const struct epoch_grid *grid = history_grid(&model->history);
    double held_up = 0;
    ARRAY_EACH (summary, model->summaries.ranks)
        held_up = MAX(held_up, summary->times.held_up);
    return held_up + epoch_grid_seconds(grid) *
                         epoch_series_sum(&model->history.peaks[HISTORY_QUEUED_AT_WORK_SHARE], 0,
                                          grid->count);
}

/* The ranks that were the latest in a stretch that lost much. */
static char *latest_ranks_text(const struct inquiry *inquiry, const struct stretches *stretches,
                               int level, double lost)
{
    const struct model *model = inquiry->model;
    rank_list latest = {0};
    for (uint32_t i = 0; i < count_at(model, level); i++)
        if (lost_in(inquiry, stretches, level, i) >= lost / count_at(model, level) / 2)
            *ARRAY_ADD(latest) = model->overview.ranks.items[stretches->at[level][i].latest];
    ARRAY_SORT(latest, compare_ranks);
    rank_set set = {0};
    ARRAY_EACH (rank, latest)
        if (rank == latest.items || *rank != rank[-1])
            rank_set_append(&set, *rank);
    char *text = ranks_phrase(&set);
    free(latest.items);
    free(set.items);
    return text;
}

/* The functions in which the latest ranks of each epoch spend more than all ranks do. */
static function_times causes_of(const struct model *model)
{
    const struct history *history = &model->history;
    const double *wall = history->sums[HISTORY_WALL].values;
    const double *late = history->sums[HISTORY_LATE].values;
    function_times causes = {0};
    ARRAY_EACH (row, history->functions) {
        double more = 0;
        for (uint32_t epoch = 0; epoch < history_grid(history)->count; epoch++)
            if (late[epoch] > 0)
                more +=
                    row->late.values[epoch] / late[epoch] * wall[epoch] - row->wall.values[epoch];
        if (more > 0 && function_is_work(model_function(model, row->function)))
            *ARRAY_ADD(causes) = (struct function_seconds){row->function, more, row};
    }
    function_times_sort(model, &causes);
    return causes;
}

void find_moving_imbalance(struct inquiry *inquiry)
{
    const struct model *model = inquiry->model;
    double ranks = (double)model->history.ranks.count, most_lost = 0;
    uint32_t wait = inquiry_top_mpi_function(inquiry);
    if (time_axis_absence(model) || ranks < 2 || wait == NO_FUNCTION)
        return;
    AUTO_FREE struct stretches *stretches = xcalloc(1, sizeof *stretches);
    for (size_t rank = 0; rank < model->history.ranks.count; rank++)
        add_rank(model, stretches, rank);
    int best_level = 0;
    for (int level = 0; count_at(model, level) > 1; level++) {
        double lost = 0;
        for (uint32_t i = 0; i < count_at(model, level); i++)
            lost += lost_in(inquiry, stretches, level, i);
        best_level = lost > most_lost ? level : best_level;
        most_lost = MAX(most_lost, lost);
    }
    const struct stretch *run = stretches->at[LEVELS - 1];
    claim_waiting(inquiry, most_lost - (run->max - run->sum / ranks) - lost_to_cores(model));
    double seconds = claims_settle(inquiry, LEAST_SHARE);
    if (seconds <= 0)
        return;
    inquiry->mpi_explained += seconds;
    function_times causes = causes_of(model);
    AUTO_FREE char *latest = latest_ranks_text(inquiry, stretches, best_level, most_lost);
    AUTO_FREE char *names = largest_functions_text(inquiry, &causes);
    AUTO_FREE char *wait_name = inquiry_name(inquiry, wait);
    inquiry_add(inquiry, "moving_imbalance", seconds,
                "Moving imbalance: ranks take turns at being late (%s), which cancels over the "
                "run; the late ones are in %s while the others wait in %s; an even split in each "
                "step",
                latest, names, wait_name);
    free(causes.items);
}
