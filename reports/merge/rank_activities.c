#include "reports/merge/rank_activities.h"

#include <math.h>

#include "reports/merge/rank_facts.h"

static const double LEAST_MPI_SHARE = 0.02;

/* One thread's seconds. */
struct thread_times {
    double all;
    double unplaced; /* without a core, at an unknown place */
    double at_work;  /* computing or in I/O, with a core or without */
    double queued_at_work;
    double in_team;
};

static bool is_host_time(const struct rank_state *rank, const struct profile_cell *cell)
{
    return rank->uses[cell->thread].class != DEVICE_STREAM &&
           (cell->metric < METRIC_FIRST_COUNTER || cell->metric == rank->waiting_metric);
}

void rank_activities_note(struct rank_state *rank, const struct profile_cell *cell,
                          const struct resolved_stack *stack)
{
    if (is_host_time(rank, cell))
        rank->doings[cell - rank->profile->cells.items] =
            doing_at(rank->model, stack, cell->metric >= METRIC_OFF_CPU);
}

static double seconds_of(const struct profile_cell *cell)
{
    return (double)cell->weight / 1e9;
}

static const struct doing *doing_in(const struct rank_state *rank, const struct profile_cell *cell)
{
    return &rank->doings[cell - rank->profile->cells.items];
}

/* What a thread's placed time is multiplied by, to take its part of the unplaced. */
static double scale_of(const struct thread_times *thread)
{
    return thread->all > thread->unplaced ? thread->all / (thread->all - thread->unplaced) : 1;
}

static double queued_at_work(const struct thread_times *thread)
{
    return thread->queued_at_work + thread->at_work * (scale_of(thread) - 1);
}

/* `main` may be the number of threads, for a rank that has none. */
static struct thread_times *sum_threads(const struct rank_state *rank, size_t *main)
{
    const struct profile *profile = rank->profile;
    struct thread_times *threads = xcalloc(profile->threads.count + 1, sizeof *threads);
    ARRAY_EACH (cell, profile->cells) {
        const struct doing *doing = doing_in(rank, cell);
        struct thread_times *thread = &threads[cell->thread];
        double seconds = is_host_time(rank, cell) ? seconds_of(cell) : 0;
        bool is_at_work = !doing->is_unplaced &&
                          (doing->activity == ACTIVITY_COMPUTING || doing->activity == ACTIVITY_IO);
        thread->all += seconds;
        thread->unplaced += doing->is_unplaced ? seconds : 0;
        thread->at_work += is_at_work ? seconds : 0;
        thread->queued_at_work += is_at_work && doing->lacks_core ? seconds : 0;
        thread->in_team += doing->is_in_team ? seconds : 0;
    }
    for (*main = 0; *main < profile->threads.count && rank->uses[*main].class != MAIN_THREAD;)
        ++*main;
    for (size_t i = 0; *main < profile->threads.count && i < profile->threads.count; i++)
        rank->uses[i].is_worker =
            i != *main && threads[i].in_team > 0 &&
            (profile->threads.items[i].pid == profile->threads.items[*main].pid ||
             profile->threads.items[i].flags & THREAD_POOL);
    return threads;
}

/* A runtime keeps its workers, however late it starts them. Those of nested regions come and go, so
 * they count by how many live at once. */
static double team_size(const struct rank_state *rank, const struct thread_times *threads,
                        size_t main)
{
    double lives = 0, longest = threads[main].in_team;
    ARRAY_EACH (thread, rank->profile->threads) {
        size_t index = thread - rank->profile->threads.items;
        double life = rank->uses[index].is_worker
                          ? MAX((double)thread->lifetime_ns / 1e9, threads[index].all)
                          : 0;
        lives += life;
        longest = thread->flags & THREAD_POOL ? longest : MAX(longest, life);
    }
    return lives > 0 && longest > 0 ? 1 + MAX(round(lives / longest), 1) : 0;
}

/* By how much the main thread was later because other threads had no core. It waited for the one
 * that lost most, or for many brief ones; or it did some of the work that its team could not. */
static double held_up(const struct rank_state *rank, const struct thread_times *threads,
                      size_t main, double team, const double *split)
{
    double most = 0, queued = 0, at_work = 0, in_team = 0, own = queued_at_work(&threads[main]);
    for (size_t i = 0; i < rank->profile->threads.count; i++) {
        double lost = i == main ? 0 : queued_at_work(&threads[i]);
        most = MAX(most, lost);
        queued += lost;
        at_work += i == main ? 0 : threads[i].at_work * scale_of(&threads[i]);
        in_team += rank->uses[i].is_worker ? MAX(lost - own, 0) / team : 0;
    }
    double waited = split[ACTIVITY_THREADS] + split[ACTIVITY_BLOCKED];
    double of_many = at_work > 0 ? MIN(waited * queued / at_work, queued) : 0;
    return MAX(MIN(MAX(most, of_many) - own, waited), in_team);
}

static void add_to_stretch(struct stretch_times *times, const struct doing *doing, bool is_main,
                           double seconds)
{
    if (doing->is_unplaced || doing->activity == ACTIVITY_STARTUP)
        times->startup += is_main && !doing->is_unplaced ? seconds : 0;
    else if (!is_main)
        times->workers_useful += doing_is_useful_to_team(doing) ? seconds : 0;
    else if (doing->activity == ACTIVITY_MPI)
        times->mpi += seconds;
    else
        *(doing->is_in_runtime ? &times->in_runtime : &times->useful) += seconds;
}

/* Region 0 gets the whole run. */
static void sum_stretches(struct rank_state *rank, const struct thread_times *threads, size_t main)
{
    const struct region *regions = rank->model->regions.nodes.items;
    SPARSE_TOUCH(rank->stretches, 0);
    ARRAY_EACH (cell, rank->profile->cells) {
        if (!is_host_time(rank, cell) ||
            (cell->thread != main && !rank->uses[cell->thread].is_worker))
            continue;
        uint32_t region = rank->regions[cell->region];
        add_to_stretch(SPARSE_TOUCH(rank->stretches, region), doing_in(rank, cell),
                       cell->thread == main, seconds_of(cell) * scale_of(&threads[cell->thread]));
        while (!sparse_has(&rank->stretches.raw, region = regions[region].parent))
            SPARSE_TOUCH(rank->stretches, region);
    }
    sparse_sort_descending(&rank->stretches.raw);
    SPARSE_EACH (region, rank->stretches) {
        const struct stretch_times *here = &rank->stretches.items[*region];
        struct stretch_times *above = &rank->stretches.items[regions[*region].parent];
        if (!*region)
            continue;
        above->useful += here->useful;
        above->in_runtime += here->in_runtime;
        above->mpi += here->mpi;
        above->startup += here->startup;
        above->workers_useful += here->workers_useful;
    }
}

/* Without a record of when MPI started and ended, only the time in those calls is left out. */
static double length_of_run(const json_t *facts, double sampled)
{
    if (!json_is_number(json_object_get(facts, MPI_START_FACT)))
        return sampled;
    return MIN(rank_mpi_end_date(facts) - fact_number(facts, MPI_START_FACT), sampled);
}

/* A region's exact time is better than that of its samples, which then only give the shares. */
static double scale_to_exact(const struct rank_state *rank, uint32_t region, double sampled)
{
    const struct selection *selection = &rank->model->selection;
    return selection_filters_time(selection) || selection->metric || sampled <= 0 ||
                   !sparse_has(&rank->region_sums.raw, region)
               ? 1
               : rank->region_sums.items[region].shown.total / sampled;
}

static void add_efficiencies(struct rank_state *rank, double team)
{
    const json_t *facts = rank->profile->facts;
    const struct stretch_times *run = &rank->stretches.items[0];
    /* A program that is only linked with MPI still runs its constructors. */
    bool uses_mpi = run->mpi > LEAST_MPI_SHARE * run->useful ||
                    json_is_number(json_object_get(facts, MPI_START_FACT));
    SPARSE_EACH (number, rank->stretches) {
        struct region *region = &rank->model->regions.nodes.items[*number];
        const struct stretch_times *times = &rank->stretches.items[*number];
        double sampled = times->useful + times->in_runtime + times->mpi;
        if (region->kind == REGION_CALL)
            continue;
        double scale = *number ? scale_to_exact(rank, *number, sampled + times->startup) : 1;
        double length = *number ? scale * sampled : length_of_run(facts, sampled);
        double useful = length - scale * times->mpi;
        efficiency_add_rank(
            &region->efficiency,
            (struct rank_use){length, useful, team,
                              useful - scale * times->in_runtime + times->workers_useful,
                              uses_mpi});
    }
    SPARSE_CLEAR(rank->stretches);
}

void rank_activities_add(struct rank_state *rank)
{
    struct model *model = rank->model;
    double split[ACTIVITIES] = {0};
    size_t main;
    AUTO_FREE struct thread_times *threads = sum_threads(rank, &main);
    ARRAY_EACH (cell, rank->profile->cells) {
        const struct doing *doing = doing_in(rank, cell);
        if (cell->thread == main && is_host_time(rank, cell))
            split[doing->lacks_core ? ACTIVITY_NO_CORE : doing->activity] += seconds_of(cell);
    }
    for (int activity = 0; activity < ACTIVITIES; activity++)
        spread_add(&model->activities[activity], &model->overview.ranks, split[activity]);
    double team = rank->team_size = team_size(rank, threads, main);
    struct summary_times *times =
        &model->summaries.ranks.items[model->summaries.ranks.count - 1].times;
    times->held_up = (float)held_up(rank, threads, main, MAX(team, 1), split);
    sum_stretches(rank, threads, main);
    add_efficiencies(rank, team);
}
