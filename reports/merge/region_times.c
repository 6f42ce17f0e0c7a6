/* Adds one rank's exact times to the tree of regions, and to its program's tables of them. */
#include "reports/merge/rank_merge.h"

typedef ARRAY(uint32_t) index_list;

static int compare_by_thread(const void *left, const void *right)
{
    const struct region_time *a = *(const struct region_time *const *)left;
    const struct region_time *b = *(const struct region_time *const *)right;
    return a->thread != b->thread ? COMPARE(a->thread, b->thread) : COMPARE(a, b);
}

static int compare_descending(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)right, *(const uint32_t *)left);
}

/* With all above it. */
static void touch(struct region_tree *tree, uint32_t number, index_list *touched)
{
    for (; !tree->nodes.items[number].thread.is_touched;
         number = tree->nodes.items[number].parent) {
        tree->nodes.items[number].thread.is_touched = true;
        *ARRAY_ADD(*touched) = number;
    }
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

/* The region's row, where an instrumented main() is one with the time outside all regions. */
static struct time_row *row_of(struct rank_merge *merge, const struct region *region, bool is_main)
{
    struct model *model = merge->model;
    bool is_outside =
        region->kind == REGION_FUNCTION && strcmp(region->name, OUTSIDE_REGIONS_NAME) == 0;
    int kind = is_main && region->kind != REGION_SPAN ? TABLE_REGIONS : TABLE_SIDE_REGIONS;
    return time_table_touch(&merge->program->tables[kind],
                            is_outside ? model->regions.nodes.items[0].function : region->function);
}

static void add_events(struct rank_merge *merge, struct region *region, bool is_main,
                       const double *events)
{
    struct time_row *row = row_of(merge, region, is_main);
    struct time_table *table =
        &merge->program->tables[is_main ? TABLE_REGIONS : TABLE_SIDE_REGIONS];
    for (size_t i = 0; i < merge->model->overview.events.count; i++) {
        region->events[i] += events[i];
        row->events[i] += events[i];
        table->total.events[i] += events[i];
    }
}

static void add_record(struct rank_merge *merge, const struct region_time *time,
                       index_list *touched)
{
    struct region_tree *tree = &merge->model->regions;
    struct region *region = &tree->nodes.items[merge->regions[time->region]];
    bool is_main = !time->thread;
    double events[MAX_COUNTERS] = {0}, calls = (double)time->calls;
    for (unsigned counter = 0; counter < MAX_COUNTERS; counter++)
        rank_merge_count_events(merge, events, counter, (double)time->counts[counter]);
    for (size_t i = 0; is_main && i < MAX_COUNTERS; i++)
        merge->main_events[i] -= events[i];
    touch(tree, merge->regions[time->region], touched);
    region->thread.is_entered |= time->calls || time->self_ns;
    region->thread.self += !merge->model->selection.event ? (double)time->self_ns / 1e9
                           : merge->measured_event < 0    ? 0
                                                          : events[merge->measured_event];
    region->is_throttled |=
        merge->profile->regions.items[time->region - 1].flags & REGION_THROTTLED;
    if (!is_selected(merge->model, region))
        return;
    region->calls += calls;
    region->events_are_sampled |= time->counts_are_sampled;
    add_events(merge, region, is_main, events);
    struct time_row *row = row_of(merge, region, is_main);
    row->calls += calls;
    row->is_throttled |= region->is_throttled;
    if (region->kind != REGION_CALL)
        merge->program
            ->tables[is_main && region->kind != REGION_SPAN ? TABLE_REGIONS : TABLE_SIDE_REGIONS]
            .total.calls += calls;
    if (region->kind == REGION_FUNCTION)
        rank_merge_count_calls(merge, region->function, time->thread, calls);
}

/* Makes each `self` exclusive. The root's is what `whole` leaves. */
static void settle_self_times(struct region_tree *tree, const index_list *touched, double whole)
{
    ARRAY_EACH (number, *touched) {
        struct region *region = &tree->nodes.items[*number];
        struct region_amounts *here = &region->thread,
                              *above = &tree->nodes.items[region->parent].thread;
        here->self = MAX(*number ? here->self : whole, 0);
        if (region->kind == REGION_CALL) {
            above->self -= here->self;
        } else if (region->is_throttled && region->parent) {
            above->self += here->self;
            here->self = 0;
        }
        whole -= region->kind == REGION_SPAN ? 0 : here->self;
    }
}

static void add_to_rank(struct region_tree *tree, uint32_t number, bool is_main)
{
    struct region *region = &tree->nodes.items[number];
    if (!region->rank.is_touched)
        *ARRAY_ADD(tree->touched) = number;
    /* The main thread comes first. */
    if (is_main || (!region->rank.is_entered && region->thread.total >= region->rank.total))
        region->rank =
            (struct region_amounts){true, is_main, region->thread.self, region->thread.total};
    region->all_threads.self += region->thread.self;
    region->all_threads.total += region->thread.total;
    region->is_on_main_thread |= is_main && region->kind != REGION_SPAN;
}

static void end_thread(struct rank_merge *merge, index_list *touched, bool is_main, double whole)
{
    struct region_tree *tree = &merge->model->regions;
    ARRAY_SORT(*touched, compare_descending);
    settle_self_times(tree, touched, whole);
    ARRAY_EACH (number, *touched) {
        struct region *region = &tree->nodes.items[*number];
        region->thread.self = is_selected(merge->model, region) ? region->thread.self : 0;
        region->thread.total += region->thread.self;
        if (*number && region->kind != REGION_SPAN)
            tree->nodes.items[region->parent].thread.total += region->thread.total;
        region->thread.is_entered |= is_main;
        /* An OpenMP worker's regions hang below some that only its opener entered. */
        if (region->thread.is_entered)
            add_to_rank(tree, *number, is_main);
        if (region->thread.self != 0)
            row_of(merge, region, is_main)->rank_time += region->thread.self;
        region->thread = (struct region_amounts){0};
    }
    touched->count = 0;
}

void regions_add_times(struct rank_merge *merge)
{
    struct model *model = merge->model;
    const json_t *facts = merge->profile->facts;
    struct region *root = &model->regions.nodes.items[0];
    root->name = OUTSIDE_REGIONS_NAME;
    root->function = catalog_bracket_row(&model->catalog, OUTSIDE_REGIONS_NAME, GROUP_USER);
    double whole = !model->selection.event
                       ? fact_number(facts, "wall_seconds") - fact_number(facts, "paused_seconds")
                   : merge->measured_event < 0 ? 0
                                               : merge->main_events[merge->measured_event];
    ARRAY(const struct region_time *) times = {0};
    ARRAY_EACH (time, merge->profile->region_times)
        if (rank_merge_selects_thread(merge, time->thread))
            *ARRAY_ADD(times) = time;
    ARRAY_SORT(times, compare_by_thread);
    index_list touched = {0};
    uint32_t thread = 0;
    if (rank_merge_selects_thread(merge, 0))
        touch(&model->regions, 0, &touched);
    ARRAY_EACH (time, times) {
        if ((*time)->thread != thread)
            end_thread(merge, &touched, !thread, thread ? 0 : whole);
        thread = (*time)->thread;
        add_record(merge, *time, &touched);
    }
    end_thread(merge, &touched, !thread, thread ? 0 : whole);
    TABLE_EACH (count, merge->main_events)
        *count = MAX(*count, 0);
    if (!selection_filters_time(&model->selection))
        add_events(merge, root, true, merge->main_events);
    free(touched.items);
    free(times.items);
}

void regions_end_rank(struct region_tree *tree, const rank_list *ranks)
{
    ARRAY_EACH (number, tree->touched) {
        struct region *region = &tree->nodes.items[*number];
        spread_add(&region->self, ranks, region->rank.self);
        spread_add(&region->total, ranks, region->rank.total);
        spread_add(&region->threads_self, ranks, region->all_threads.self);
        spread_add(&region->threads_total, ranks, region->all_threads.total);
        region->rank = region->all_threads = (struct region_amounts){0};
    }
    tree->touched.count = 0;
}
