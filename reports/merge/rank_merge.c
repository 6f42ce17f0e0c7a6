#include "reports/merge/rank_merge.h"

#include "reports/model/rank_sums.h"
#include "reports/model/small_paths.h"

/* Stacks of addresses can be many where stacks of functions are few. */
enum { MOST_RESOLVED_STACKS = 2 * MOST_CONTEXTS };

void rank_merge_count_events(const struct rank_merge *merge, double *sums, unsigned counter,
                             double count)
{
    for (size_t event = 0; event < merge->model->overview.events.count; event++)
        sums[event] += merge->factors[counter][event] * count;
}

static bool selects_listed_thread(const struct model *model, uint32_t index)
{
    const rank_set *wanted = &model->selection.threads;
    return !wanted->count || rank_set_contains(wanted, model->threads.numbers[index]);
}

bool rank_merge_selects_thread(const struct rank_merge *merge, uint32_t thread)
{
    const rank_set *wanted = &merge->model->selection.threads;
    if (!wanted->count || !thread)
        return !wanted->count || rank_set_contains(wanted, 0);
    ARRAY_EACH (listed, merge->profile->threads)
        if (listed->order + 1 == thread)
            return selects_listed_thread(merge->model, listed - merge->profile->threads.items);
    return false;
}

/* How many cores a run used, and how disturbed it was, are facts that no filter changes. */
static void count_use_of_cores(struct rank_merge *merge, const struct profile_cell *cell,
                               const struct resolved_stack *node, uint32_t charged, bool is_main)
{
    const struct profile_node *leaf =
        cell->node ? &merge->profile->nodes.items[cell->node - 1] : NULL;
    double seconds = (double)cell->weight / 1e9;
    if (is_main && leaf && !leaf->module && leaf->address == MARKER_WAITING_FOR_CORE)
        merge->waiting_for_core += seconds;
    if (cell->metric == METRIC_OFF_CPU)
        return;
    bool is_in_runtime = model_function(merge->model, charged)->group == GROUP_OMP;
    struct thread_use *use = &merge->uses[cell->thread];
    use->all += seconds;
    use->useful += is_in_runtime ? 0 : seconds;
    use->is_in_team |= node->is_in_parallel_region || is_in_runtime;
}

static void count_time(struct rank_merge *merge, const struct profile_cell *cell,
                       const struct resolved_stack *node, uint32_t charged, bool is_main)
{
    struct model *model = merge->model;
    double seconds = (double)cell->weight / 1e9, samples = (double)cell->samples;
    unsigned group = model_function(model, charged)->group;
    thread_table_add(&model->threads, cell, charged, group == GROUP_OMP);
    if (is_main && node->mpi_call != NO_FUNCTION)
        call_tables_add_sampled(&model->calls, node->mpi_call, node->user_site, seconds);
    if (!is_main && cell->samples)
        merge->program->other_threads_cpu += seconds;
    if (is_main && !node->is_in_parallel_region && group != GROUP_OMP && cell->samples)
        model_profile_of(model, charged)->serial_seconds += seconds;
    model_profile_of(model, model->contexts.items[node->context].function)->samples += samples;
    model->regions.nodes.items[merge->regions[cell->region]].samples += samples;
    model->samples += samples;
    model->cut_samples += model->contexts.items[node->context].is_cut ? samples : 0;
}

/* `amount` is in the model's measure; a cell of another metric has none. */
static void count_on_clock(struct rank_merge *merge, const struct profile_cell *cell,
                           const struct resolved_stack *node, enum clock_kind clock, double amount)
{
    struct model *model = merge->model;
    uint32_t charged = model->contexts.items[node->context].charged;
    struct time_table *table = &merge->program->tables[clock];
    struct time_row *row = time_table_touch(table, model->contexts.items[charged].function);
    if (cell->metric >= METRIC_FIRST_COUNTER) {
        unsigned counter = cell->metric - METRIC_FIRST_COUNTER;
        rank_merge_count_events(merge, row->events, counter, (double)cell->weight);
        rank_merge_count_events(merge, table->total.events, counter, (double)cell->weight);
        if (clock == CLOCK_WALL)
            rank_merge_count_events(merge, merge->main_events, counter, (double)cell->weight);
    }
    rank_sums_touch(&model->context_sums, node->context)->self[clock] += amount;
    if (amount == 0)
        return;
    double samples = (double)cell->samples;
    row->rank_time += amount;
    row->samples += samples;
    table->total.samples += samples;
    model->contexts.items[charged].samples[clock] += samples;
    rank_sums_touch(&model->context_sums, charged)->exclusive[clock] += amount;
    struct time_row *line = time_table_touch(&model->lines[clock], node->user_site);
    line->rank_time += amount;
    line->samples += samples;
    line->in_calls += node->is_user_code ? 0 : amount;
}

/* The tree is folded even in the middle of a rank, which can fill it many times. */
static const struct resolved_stack *stack_of(const struct rank_merge *merge, uint32_t node)
{
    struct model *model = merge->model;
    if (model_tree_is_full(model)) {
        model_fold_small_paths(model, model->overview.ranks.count - 1);
        memset(merge->resolved, 0, (merge->profile->nodes.count + 1) * sizeof *merge->resolved);
    }
    return resolved_stack_complete(
        model, resolve_node(model, merge->profile, merge->modules, merge->resolved, node));
}

/* While there is room, contexts are numbered in the order that the program reached them. */
static void resolve_all_nodes(const struct rank_merge *merge)
{
    struct model *model = merge->model;
    if (model->resolved.count > MOST_RESOLVED_STACKS)
        resolved_stacks_forget(model);
    for (uint32_t node = 1; node <= merge->profile->nodes.count && !model->has_small_paths &&
                            !model_tree_is_full(model);
         node++)
        resolve_node(model, merge->profile, merge->modules, merge->resolved, node);
}

static void count_cell(struct rank_merge *merge, const struct profile_cell *cell)
{
    struct model *model = merge->model;
    const struct resolved_stack *node = stack_of(merge, cell->node);
    const struct context *context = &model->contexts.items[node->context];
    uint32_t charged = model->contexts.items[context->charged].function;
    bool is_main = merge->profile->threads.items[cell->thread].flags & THREAD_MAIN;
    bool is_time = cell->metric < METRIC_FIRST_COUNTER;
    if (is_time)
        count_use_of_cores(merge, cell, node, charged, is_main);
    if (!context->is_selected || !selects_listed_thread(model, cell->thread) ||
        !model->regions.nodes.items[merge->regions[cell->region]].is_selected ||
        !catalog_selects_group(&model->catalog, &model->selection.groups, charged))
        return;
    double weight = (double)cell->weight, amount = 0;
    if (is_time) {
        count_time(merge, cell, node, charged, is_main);
        amount = model->selection.event ? 0 : weight / 1e9;
    } else {
        unsigned counter = cell->metric - METRIC_FIRST_COUNTER;
        rank_merge_count_events(merge, model_profile_of(model, context->function)->events, counter,
                                weight);
        if (merge->measured_event >= 0)
            amount = merge->factors[counter][merge->measured_event] * weight;
    }
    if (is_main)
        count_on_clock(merge, cell, node, CLOCK_WALL, amount);
    if (cell->metric != METRIC_OFF_CPU)
        count_on_clock(merge, cell, node, CLOCK_CPU, amount);
}

static int compare_descending(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)right, *(const uint32_t *)left);
}

/* Children are numbered after their parents, so one pass downwards sums each subtree. */
static void sum_contexts(struct model *model)
{
    struct rank_sums *contexts = &model->context_sums;
    const rank_list *ranks = &model->overview.ranks;
    for (size_t i = 0; i < contexts->touched.count; i++)
        rank_sums_touch(contexts, model->contexts.items[contexts->touched.items[i]].parent);
    ARRAY_SORT(contexts->touched, compare_descending);
    ARRAY_EACH (number, contexts->touched) {
        struct context *context = &model->contexts.items[*number];
        const struct rank_amounts *here = rank_sums_close_context(model, *number);
        for (int clock = 0; clock < CLOCK_KINDS; clock++) {
            context->self[clock] += here->self[clock];
            if (here->inclusive[clock] != 0) {
                spread_add(&context->exclusive[clock], ranks, here->exclusive[clock]);
                spread_add(&context->inclusive[clock], ranks, here->inclusive[clock]);
            }
        }
        if (*number)
            rank_sums_pass_up(model, *number);
    }
}

static void spread_functions(struct model *model)
{
    const rank_list *ranks = &model->overview.ranks;
    ARRAY_EACH (number, model->function_sums.touched) {
        const struct rank_amounts *amounts = &model->function_sums.amounts.items[*number];
        struct function_profile *function = model_profile_of(model, *number);
        function->is_listed = true;
        spread_add(&function->charged, ranks, amounts->exclusive[CLOCK_WALL]);
        for (int clock = 0; clock < CLOCK_KINDS; clock++) {
            spread_add(&function->self[clock], ranks, amounts->self[clock]);
            spread_add(&function->total[clock], ranks, amounts->total[clock]);
        }
    }
}

static bool selects_call(struct rank_merge *merge, const struct profile_call *call, uint32_t site)
{
    struct model *model = merge->model;
    const struct selection *selection = &model->selection;
    if (!selection_filters_time(selection))
        return true;
    uint32_t caller = model->catalog.sites.items[site].function;
    uint32_t called = catalog_wrapped_function(&model->catalog, call->name, call->group);
    /* A count does not say which region its calls were in. */
    return !selection->regions.count && rank_merge_selects_thread(merge, call->thread) &&
           catalog_selects_group(&model->catalog, &selection->groups, called) &&
           (!selection->functions.count || name_matches(&selection->functions, call->name) ||
            (caller != NO_FUNCTION &&
             name_matches(&selection->functions, model_function(model, caller)->name)));
}

static void count_calls(struct rank_merge *merge)
{
    struct model *model = merge->model;
    const struct profile *profile = merge->profile;
    AUTO_FREE uint32_t *sites = xcalloc(profile->calls.count + 1, sizeof *sites);
    ARRAY_EACH (call, profile->calls) {
        uint32_t *site = &sites[call - profile->calls.items];
        if (call->module)
            *site = catalog_site(&model->catalog, merge->modules[call->module], call->address);
        if (!selects_call(merge, call, *site)) {
            *site = SITE_LEFT_OUT;
            continue;
        }
        uint32_t function = call_tables_add(&model->calls, &model->catalog, call, *site);
        if (function != NO_FUNCTION)
            rank_merge_count_calls(merge, function, call->thread, (double)call->calls);
    }
    call_tables_end_rank(&model->calls, &model->catalog, profile, sites, &model->overview.ranks);
}

void rank_merge_count_calls(struct rank_merge *merge, uint32_t function, uint32_t thread,
                            double calls)
{
    model_profile_of(merge->model, function)->calls += calls;
    model_profile_of(merge->model, function)->is_listed = true;
    for (int clock = thread ? CLOCK_CPU : CLOCK_WALL; clock < CLOCK_KINDS; clock++) {
        time_table_row(&merge->program->tables[clock], function)->calls += calls;
        merge->program->tables[clock].total.calls += calls;
    }
}

/* Ranks that spin in one MPI call are at different instructions, but in the same place. */
static void note_position(const struct rank_merge *merge, unsigned rank)
{
    struct model *model = merge->model;
    const json_t *facts = merge->profile->facts;
    if (json_is_integer(json_object_get(facts, "exit_code")))
        return;
    size_t node = json_integer_value(json_object_get(facts, "last_node"));
    uint32_t context =
        node && node <= merge->profile->nodes.count ? stack_of(merge, node)->context : 0;
    double date = fact_number(facts, "start") + fact_number(facts, "wall_seconds");
    model->oldest_position_date =
        model->positions.count ? MIN(model->oldest_position_date, date) : date;
    rank_set_append(&model_position_at(model, model->contexts.items[context].charged)->ranks, rank);
}

static void keep_rank_values(const struct rank_merge *merge, unsigned rank)
{
    struct model *model = merge->model;
    uint16_t program = merge->program - model->programs.items;
    for (unsigned kind = 0; kind < TABLE_KINDS; kind++) {
        const struct time_table *table = &merge->program->tables[kind];
        ARRAY_EACH (number, table->touched) {
            const struct time_row *row = &table->rows.items[*number];
            *ARRAY_ADD(model->rank_values) = (struct rank_value){
                rank, row->subject, kind, program, row->rank_time, row->rank_time};
        }
    }
    ARRAY_EACH (number, model->regions.touched) {
        const struct region_amounts *amounts = &model->regions.nodes.items[*number].rank;
        *ARRAY_ADD(model->rank_values) = (struct rank_value){
            rank, *number, VALUES_OF_REGIONS, program, amounts->self, amounts->total};
    }
    ARRAY_EACH (number, model->context_sums.touched) {
        const struct rank_amounts *amounts = &model->context_sums.amounts.items[*number];
        for (unsigned clock = 0; clock < CLOCK_KINDS; clock++)
            if (amounts->inclusive[clock] != 0)
                *ARRAY_ADD(model->rank_values) = (struct rank_value){rank,
                                                                     *number,
                                                                     VALUES_OF_CONTEXTS + clock,
                                                                     program,
                                                                     amounts->exclusive[clock],
                                                                     amounts->inclusive[clock]};
    }
}

static const char *program_name(const struct profile *profile)
{
    ARRAY_EACH (thread, profile->threads)
        if ((thread->flags & THREAD_MAIN) && thread->program)
            return file_name(profile->modules.items[thread->program - 1].path);
    return "";
}

void model_add_rank(struct model *model, unsigned rank, const struct profile *profile)
{
    struct rank_merge merge = {.model = model, .profile = profile};
    overview_add_rank(&model->overview, rank, profile->facts);
    overview_event_factors(&model->overview, profile->facts, merge.factors);
    merge.measured_event = overview_find_event(&model->overview, model->selection.event);
    AUTO_FREE uint32_t *modules = merge.modules = catalog_modules_of(&model->catalog, profile);
    AUTO_FREE uint32_t *resolved = merge.resolved =
        xcalloc(profile->nodes.count + 1, sizeof *resolved);
    resolve_all_nodes(&merge);
    AUTO_FREE uint32_t *regions = regions_of_profile(model, profile, modules);
    merge.regions = regions;
    AUTO_FREE struct thread_use *uses = merge.uses =
        xcalloc(profile->threads.count + 1, sizeof *uses);
    merge.program = model_program_named(model, program_name(profile));
    *ARRAY_ADD(merge.program->ranks) = rank;

    thread_table_begin_rank(&model->threads, profile);
    ARRAY_EACH (cell, profile->cells)
        count_cell(&merge, cell);
    count_calls(&merge);
    regions_add_times(&merge);
    note_position(&merge, rank);
    rank_summaries_add_rank(&merge);
    sum_contexts(model);
    spread_functions(model);
    spread_add(&model->waiting_for_core, &model->overview.ranks, merge.waiting_for_core);
    if (model->keeps_rank_values)
        keep_rank_values(&merge, rank);

    thread_table_end_rank(&model->threads, &model->overview.ranks);
    regions_end_rank(&model->regions, &model->overview.ranks);
    TABLE_EACH (table, merge.program->tables)
        time_table_end_rank(table, &merge.program->ranks);
    TABLE_EACH (table, model->lines)
        time_table_end_rank(table, &model->overview.ranks);
    rank_sums_wipe(&model->context_sums);
    rank_sums_wipe(&model->function_sums);
}
