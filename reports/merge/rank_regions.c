#include "reports/merge/rank_regions.h"

static struct region *region_at(const struct rank_state *rank, uint32_t number)
{
    return &rank->model->regions.nodes.items[number];
}

/* The current thread's amounts in a region. All above it are touched too. */
static struct region_amounts *touch(struct rank_state *rank, uint32_t number)
{
    for (uint32_t at = number; !sparse_has(&rank->thread_regions.raw, at);
         at = region_at(rank, at)->parent)
        SPARSE_TOUCH(rank->thread_regions, at);
    return &rank->thread_regions.items[number];
}

static bool is_selected(const struct model *model, const struct region *region)
{
    const struct selection *selection = &model->selection;
    const struct region *nodes = model->regions.nodes.items;
    bool is_under_function = !selection->functions.count;
    for (const struct region *at = region; at != nodes && !is_under_function;
         at = &nodes[at->parent])
        is_under_function = name_matches(&selection->functions, at->name);
    return region->is_selected && is_under_function &&
           catalog_selects_group(&model->catalog, &selection->groups, region->function);
}

static int table_of(const struct region *region, bool is_main)
{
    return is_main && region->kind != REGION_SPAN ? TABLE_REGIONS : TABLE_SIDE_REGIONS;
}

/* An instrumented main() shares the row of the time outside all regions. */
static struct time_row *add_to_row(struct rank_state *rank, const struct region *region,
                                   bool is_main, double amount)
{
    bool is_outside =
        region->kind == REGION_FUNCTION && strcmp(region->name, OUTSIDE_REGIONS_NAME) == 0;
    return rank_add_to_row(rank, table_of(region, is_main),
                           is_outside ? region_at(rank, 0)->function : region->function, amount);
}

static void add_events(struct rank_state *rank, struct region *region, bool is_main,
                       const double *events)
{
    struct time_row *row = add_to_row(rank, region, is_main, 0);
    struct time_table *table = &rank->program->tables[is_main ? TABLE_REGIONS : TABLE_SIDE_REGIONS];
    for (size_t i = 0; i < rank->model->overview.events.count; i++) {
        region->events[i] += events[i];
        row->events[i] += events[i];
        table->total.events[i] += events[i];
    }
}

/* In the model's measure, which is time or an event. */
static double exact_amount(const struct rank_state *rank, double seconds, const double *events)
{
    return !rank->model->selection.metric ? seconds
           : rank->measure.event          ? events[rank->measure.event - 1]
                                          : 0;
}

static void add_record(struct rank_state *rank, const struct region_time *time)
{
    struct region *region = region_at(rank, rank->regions[time->region]);
    bool is_main = !time->thread;
    double events[MAX_COUNTERS] = {0}, calls = (double)time->calls;
    for (unsigned counter = 0; counter < MAX_COUNTERS; counter++)
        rank_count_events(rank, events, counter, (double)time->counts[counter]);
    for (size_t i = 0; is_main && i < MAX_COUNTERS; i++)
        rank->main_events[i] -= events[i];
    struct region_amounts *amounts = touch(rank, rank->regions[time->region]);
    amounts->is_entered |= time->calls || time->self_ns;
    amounts->self += exact_amount(rank, (double)time->self_ns / 1e9, events);
    region->is_throttled |= rank->profile->regions.items[time->region - 1].flags & REGION_THROTTLED;
    if (!is_selected(rank->model, region))
        return;
    region->calls += calls;
    if (calls > 0)
        SPARSE_TOUCH(rank->region_sums, rank->regions[time->region])->calls += calls;
    region->events_are_sampled |= time->counts_are_sampled;
    add_events(rank, region, is_main, events);
    struct time_row *row = add_to_row(rank, region, is_main, 0);
    row->calls += calls;
    row->is_throttled |= region->is_throttled;
    if (region->kind != REGION_CALL)
        rank->program->tables[table_of(region, is_main)].total.calls += calls;
    if (region->kind == REGION_FUNCTION)
        rank_count_calls(rank, region->function, time->thread, calls);
}

/* Makes each `self` exclusive, and 0 if it is not selected. The root's is what `whole` leaves. */
static void settle_exact_amounts(struct rank_state *rank, double whole)
{
    sparse_sort_descending(&rank->thread_regions.raw);
    SPARSE_EACH (number, rank->thread_regions) {
        const struct region *region = region_at(rank, *number);
        struct region_amounts *here = &rank->thread_regions.items[*number],
                              *above = &rank->thread_regions.items[region->parent];
        here->self = MAX(*number ? here->self : whole, 0);
        if (region->kind == REGION_CALL) {
            above->self -= here->self;
        } else if (region->is_throttled && region->parent) {
            above->self += here->self;
            here->self = 0;
        }
        whole -= region->kind == REGION_SPAN ? 0 : here->self;
        here->self = is_selected(rank->model, region) ? here->self : 0;
    }
}

static void add_to_rank(struct rank_state *rank, uint32_t number, bool is_main)
{
    const struct region_amounts *thread = &rank->thread_regions.items[number];
    struct rank_region *sums = SPARSE_TOUCH(rank->region_sums, number);
    struct region *region = region_at(rank, number);
    /* The main thread comes first. */
    if (is_main || (!sums->shown.is_entered && thread->total >= sums->shown.total))
        sums->shown = (struct region_amounts){is_main, thread->self, thread->total};
    sums->all_threads.self += thread->self;
    sums->all_threads.total += thread->total;
    region->is_on_main_thread |= is_main && region->kind != REGION_SPAN;
}

/* The touched regions must be sorted. */
static void end_thread(struct rank_state *rank, bool is_main)
{
    SPARSE_EACH (number, rank->thread_regions) {
        const struct region *region = region_at(rank, *number);
        struct region_amounts *here = &rank->thread_regions.items[*number];
        here->total += here->self;
        if (*number && region->kind != REGION_SPAN)
            rank->thread_regions.items[region->parent].total += here->total;
        /* An OpenMP worker's regions hang below some that only its opener entered. */
        if (here->is_entered || is_main)
            add_to_rank(rank, *number, is_main);
        if (here->self != 0)
            add_to_row(rank, region, is_main, here->self);
    }
    SPARSE_CLEAR(rank->thread_regions);
}

static int compare_times(const void *left, const void *right)
{
    const struct region_time *a = *(const struct region_time *const *)left;
    const struct region_time *b = *(const struct region_time *const *)right;
    return a->thread != b->thread ? COMPARE(a->thread, b->thread) : COMPARE(a, b);
}

static void add_exact_amounts(struct rank_state *rank)
{
    const json_t *facts = rank->profile->facts;
    double whole = exact_amount(
        rank, fact_number(facts, "wall_seconds") - fact_number(facts, "paused_seconds"),
        rank->main_events);
    ARRAY(const struct region_time *) times = {0};
    ARRAY_EACH (time, rank->profile->region_times)
        if (rank_selects_thread(rank, time->thread))
            *ARRAY_ADD(times) = time;
    ARRAY_SORT(times, compare_times);
    if (rank_selects_thread(rank, 0))
        touch(rank, 0);
    size_t at = 0;
    for (uint32_t thread = 0;; thread = times.items[at]->thread) {
        for (; at < times.count && times.items[at]->thread == thread; at++)
            add_record(rank, times.items[at]);
        settle_exact_amounts(rank, thread ? 0 : whole);
        end_thread(rank, !thread);
        if (at == times.count)
            break;
    }
    free(times.items);
    TABLE_EACH (count, rank->main_events)
        *count = MAX(*count, 0);
    if (!selection_filters_time(&rank->model->selection))
        add_events(rank, region_at(rank, 0), true, rank->main_events);
}

static int compare_samples(const void *left, const void *right)
{
    return COMPARE(((const struct region_sample *)left)->thread,
                   ((const struct region_sample *)right)->thread);
}

static void add_sampled_amounts(struct rank_state *rank)
{

    ARRAY_SORT(rank->region_samples, compare_samples);
    ARRAY_EACH (sample, rank->region_samples) {
        /* As with exact times, only the main thread has an amount outside all regions. */
        if (sample->region || !sample->thread) {
            struct region_amounts *amounts = touch(rank, sample->region);
            amounts->is_entered = true;
            amounts->self += sample->amount;
            /* Rows are made in an order that the regions' numbers have no part in. */
            add_to_row(rank, region_at(rank, sample->region), !sample->thread, 0);
        }
        if (sample == &rank->region_samples.items[rank->region_samples.count - 1] ||
            sample[1].thread != sample->thread) {
            sparse_sort_descending(&rank->thread_regions.raw);
            end_thread(rank, !sample->thread);
        }
    }
    rank->region_samples.count = 0;
}

void rank_regions_add(struct rank_state *rank)
{
    const rank_list *ranks = &rank->model->overview.ranks;
    regions_name_root(rank->model);
    if (rank->model->regions.are_sampled)
        add_sampled_amounts(rank);
    else
        add_exact_amounts(rank);
    SPARSE_EACH (number, rank->region_sums) {
        struct region *region = region_at(rank, *number);
        const struct rank_region *sums = &rank->region_sums.items[*number];
        spread_add(&region->self, ranks, sums->shown.self);
        spread_add(&region->total, ranks, sums->shown.total);
        spread_add(&region->threads_self, ranks, sums->all_threads.self);
        spread_add(&region->threads_total, ranks, sums->all_threads.total);
        spread_add(&region->calls_on_ranks, ranks, sums->calls);
    }
}
