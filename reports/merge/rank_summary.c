#include "reports/merge/rank_summary.h"

#include "reports/merge/rank_python.h"

enum { MOST_ROWS = 16 };

static const double LEAST_ROW_SHARE = 0.005, LEAST_BUSY_SHARE = 0.2;

/* A tie does not go by the functions' numbers, which depend on how ranks are grouped. */
static int compare_rows(const void *left, const void *right, void *model)
{
    const struct summary_row *a = left, *b = right;
    return a->seconds != b->seconds ? COMPARE(b->seconds, a->seconds)
                                    : COMPARE(model_function(model, a->function)->key,
                                              model_function(model, b->function)->key);
}

static void add_wall_rows(const struct rank_state *rank, struct rank_summary *summary)
{
    struct rank_summaries *summaries = &rank->model->summaries;
    struct summary_times *times = &summary->times;
    const struct time_table *table = &rank->program->tables[CLOCK_WALL];
    summary->first_row = summaries->rows.count;
    SPARSE_EACH (number, rank->tables[CLOCK_WALL]) {
        const struct time_row *row = &table->rows.items[*number];
        const struct function *function = model_function(rank->model, row->subject);
        float seconds = (float)rank->tables[CLOCK_WALL].items[*number];
        if (function_is_work(function))
            times->work += seconds;
        else if (!is_startup_name(function->name))
            *(function_is_mpi(function) ? &times->mpi : &times->queued) += seconds;
        times->in_openmp += function->group == GROUP_OMP ? seconds : 0;
        if (seconds >= LEAST_ROW_SHARE * times->wall && seconds > 0)
            *ARRAY_ADD(summaries->rows) = (struct summary_row){row->subject, seconds};
    }
    size_t count = summaries->rows.count - summary->first_row;
    if (count)
        qsort_r(&summaries->rows.items[summary->first_row], count, sizeof(struct summary_row),
                compare_rows, rank->model);
    summary->row_count = MIN(count, MOST_ROWS);
    summaries->rows.count = summary->first_row + summary->row_count;
}

static void add_threads(const struct rank_state *rank, struct summary_times *times)
{
    const struct thread_use *end = rank->uses + rank->profile->threads.count;
    double busiest = 0, main_useful = 0;
    for (const struct thread_use *use = rank->uses; use < end; use++)
        busiest = MAX(busiest, use->all);
    for (const struct thread_use *use = rank->uses; use < end; use++) {
        unsigned flags = rank->profile->threads.items[use - rank->uses].flags;
        if (flags & (THREAD_POOL | THREAD_STREAM))
            continue;
        main_useful = flags & THREAD_MAIN ? use->useful : main_useful;
        times->busy_threads += use->all > 0 && use->all >= LEAST_BUSY_SHARE * busiest ? 1 : 0;
        if (!use->is_in_team)
            continue;
        times->team_size++;
        times->team_busiest = MAX(times->team_busiest, (float)use->useful);
        times->team_mean += (float)use->useful;
    }
    times->in_openmp -= MAX(times->team_busiest - (float)main_useful, 0);
    times->team_mean /= MAX(times->team_size, 1);
}

static float scalar_of(const struct profile *profile, const char *name)
{
    const struct profile_metric *scalar = profile_find_metric(profile, name);
    return scalar ? (float)scalar->value : 0;
}

void rank_summary_add(const struct rank_state *rank)
{
    struct model *model = rank->model;
    struct rank_summaries *summaries = &model->summaries;
    const json_t *facts = rank->profile->facts;
    struct rank_summary summary = {
        .host = word_table_add(&summaries->words, fact_text(facts, "host")),
        .affinity = word_table_add(&summaries->words, fact_text(facts, "affinity")),
        .program = rank->program - model->programs.items,
        .times.wall =
            (float)(fact_number(facts, "wall_seconds") - fact_number(facts, "paused_seconds"))};
    summary.memory_cgroup = word_table_add(&summaries->words, fact_text(facts, "memory_cgroup"));
    summary.memory = (struct summary_memory){scalar_of(rank->profile, PEAK_MEMORY_NAME),
                                             scalar_of(rank->profile, NODE_MEMORY_NAME)};
    add_wall_rows(rank, &summary);
    add_threads(rank, &summary.times);
    summary.times.contention = rank_contention(rank);
    *ARRAY_ADD(summaries->ranks) = summary;
}
