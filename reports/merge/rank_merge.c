#include "reports/merge/rank_merge.h"

#include <math.h>

#include "reports/merge/folding.h"
#include "reports/merge/path_folding.h"
#include "reports/merge/rank_activities.h"
#include "reports/merge/rank_breakdown.h"
#include "reports/merge/rank_calls.h"
#include "reports/merge/rank_cells.h"
#include "reports/merge/rank_devices.h"
#include "reports/merge/rank_facts.h"
#include "reports/merge/rank_history.h"
#include "reports/merge/rank_libraries.h"
#include "reports/merge/rank_peers.h"
#include "reports/merge/rank_regions.h"
#include "reports/merge/rank_summary.h"
#include "reports/merge/rank_threads.h"

/* Stacks of addresses can be many where stacks of functions are few. */
enum { MOST_RESOLVED_STACKS = 2 * MOST_CONTEXTS };

struct rank_state *rank_merge_begin(struct model *model)
{
    struct rank_state *rank = xcalloc(1, sizeof *rank);
    rank->model = model;
    return rank;
}

/* While there is room, contexts are numbered in the order that the program reached them. */
static void resolve_all_nodes(const struct rank_state *rank)
{
    struct model *model = rank->model;
    if (model->resolved.stacks.count > MOST_RESOLVED_STACKS)
        resolved_stacks_forget(model);
    for (uint32_t node = 1; node <= rank->profile->nodes.count && !model->has_small_paths &&
                            !model_tree_is_full(model);
         node++)
        resolve_node(model, rank->profile, rank->modules, rank->resolved, node);
}

/* Ranks that spin in one MPI call are at different instructions, but in the same place. */
static void note_position(struct rank_state *rank, unsigned number)
{
    struct model *model = rank->model;
    const json_t *facts = rank->profile->facts;
    if (json_is_integer(json_object_get(facts, "exit_code")))
        return;
    size_t node = json_integer_value(json_object_get(facts, "last_node"));
    uint32_t context =
        node && node <= rank->profile->nodes.count ? rank_stack_at(rank, node)->context : 0;
    model->oldest_position_date = MIN(model->oldest_position_date, rank_end_date(facts));
    rank_set_append(&model_position_at(model, model->contexts.items[context].charged)->ranks,
                    number);
}

static void keep_rank_values(const struct rank_state *rank, unsigned number)
{
    struct model *model = rank->model;
    uint16_t program = rank->program - model->programs.items;
    for (unsigned kind = 0; kind < TABLE_KINDS; kind++)
        SPARSE_EACH (row, rank->tables[kind]) {
            double amount = rank->tables[kind].items[*row];
            *ARRAY_ADD(model->rank_values) = (struct rank_value){
                number, rank->program->tables[kind].rows.items[*row].subject, kind, program, amount,
                amount};
        }
    SPARSE_EACH (region, rank->region_sums) {
        const struct region_amounts *amounts = &rank->region_sums.items[*region].shown;
        *ARRAY_ADD(model->rank_values) = (struct rank_value){
            number, *region, VALUES_OF_REGIONS, program, amounts->self, amounts->total};
    }
    SPARSE_EACH (context, rank->sums.contexts) {
        const struct rank_amounts *amounts = &rank->sums.contexts.items[*context];
        for (unsigned clock = 0; clock < CLOCK_KINDS; clock++)
            if (amounts->inclusive[clock] != 0)
                *ARRAY_ADD(model->rank_values) =
                    (struct rank_value){.rank = number,
                                        .subject = *context,
                                        .kind = VALUES_OF_CONTEXTS + clock,
                                        .program = program,
                                        .self = amounts->exclusive[clock],
                                        .total = amounts->inclusive[clock]};
    }
}

static void spread_table(struct time_table *table, sparse_amounts *amounts, const rank_list *ranks)
{
    double total = 0;
    SPARSE_EACH (number, *amounts)
        total += amounts->items[*number];
    spread_add(&table->total.time, ranks, total);
    SPARSE_EACH (number, *amounts) {
        struct time_row *row = &table->rows.items[*number];
        spread_add(&row->time, ranks, amounts->items[*number]);
        if (total != 0)
            row->greatest_share = MAX(row->greatest_share, fabs(amounts->items[*number] / total));
    }
    SPARSE_CLEAR(*amounts);
}

static const char *program_name(const struct profile *profile)
{
    ARRAY_EACH (thread, profile->threads)
        if ((thread->flags & THREAD_MAIN) && thread->program)
            return file_name(profile->modules.items[thread->program - 1].path);
    return "";
}

/* Most ranks have the modules of the one before, and comparing is cheaper than looking up. */
static void find_modules(struct rank_state *rank)
{
    struct catalog *catalog = &rank->model->catalog;
    size_t count = rank->profile->modules.count;
    uint32_t *modules = xcalloc(count + 1, sizeof *modules);
    for (size_t number = 1; number <= count; number++) {
        const struct profile_module *module = &rank->profile->modules.items[number - 1];
        const struct profile_module *before =
            number <= rank->module_count ? &catalog->modules.items[rank->modules[number]]->identity
                                         : NULL;
        bool is_same = before && strcmp(before->path, module->path) == 0 &&
                       strcmp(before->id, module->id) == 0;
        modules[number] = is_same ? rank->modules[number] : catalog_module(catalog, module);
    }
    free(rank->modules);
    rank->modules = modules;
    rank->module_count = count;
}

static void begin_rank(struct rank_state *rank, unsigned number, const struct profile *profile)
{
    struct model *model = rank->model;
    const struct profile_metric *waiting = profile_find_metric(profile, WAITING_METRIC_NAME);
    rank->profile = profile;
    rank->has_python = profile_has_python(profile);
    rank->waiting_metric = waiting ? waiting - profile->metrics.items : 0;
    overview_add_rank(&model->overview, number, profile);
    overview_event_factors(&model->overview, profile->facts, rank->factors);
    memset(rank->main_events, 0, sizeof rank->main_events);
    find_modules(rank);
    rank->resolved = xcalloc(profile->nodes.count + 1, sizeof *rank->resolved);
    resolve_all_nodes(rank);
    rank->regions = regions_of_profile(model, profile, rank->modules);
    rank->uses = rank_threads_begin(model, profile);
    rank->doings = xcalloc(profile->cells.count + 1, sizeof *rank->doings);
    rank->program = model_program_named(model, program_name(profile));
    *ARRAY_ADD(rank->program->ranks) = number;
}

static void end_rank(struct rank_state *rank)
{
    struct model *model = rank->model;
    for (int kind = 0; kind < TABLE_KINDS; kind++)
        spread_table(&rank->program->tables[kind], &rank->tables[kind], &rank->program->ranks);
    for (int clock = 0; clock < CLOCK_KINDS; clock++)
        spread_table(&model->lines[clock], &rank->lines[clock], &model->overview.ranks);
    SPARSE_CLEAR(rank->sums.contexts);
    SPARSE_CLEAR(rank->sums.functions);
    SPARSE_CLEAR(rank->region_sums);
    free(rank->resolved);
    free(rank->regions);
    free(rank->uses);
    free(rank->doings);
}

void rank_merge_add(struct rank_state *rank, unsigned number, const struct profile *profile)
{
    struct model *model = rank->model;
    AUTO_FREE struct call_kind *kinds = call_kinds_of(profile);
    begin_rank(rank, number, profile);
    rank_measures_add(rank, kinds);
    model->regions.are_sampled |=
        model->selection.window.is_set ||
        (model->selection.metric && rank->measure.weight_per_unit > 0 && !rank->measure.event);
    if (model->breakdown.is_kept)
        rank_breakdown_begin(rank);
    rank_devices_begin(rank);
    rank_cells_add(rank);
    rank_devices_end(rank, number);
    rank_pools_add(rank);
    rank_calls_add(rank, kinds);
    rank_peers_add(model, number, profile);
    rank_regions_add(rank);
    note_position(rank, number);
    rank_summary_add(rank);
    rank_activities_add(rank);
    rank_libraries_add(rank);
    rank_history_add(rank);
    context_sums_spread(&rank->sums, model);
    if (model->keeps_rank_values)
        keep_rank_values(rank, number);
    if (model->breakdown.is_kept)
        rank_breakdown_end(rank);
    end_rank(rank);
    fold_call_paths_if_due(model);
}

void rank_merge_end(struct rank_state *rank)
{
    struct sparse *const sums[] = {
        &rank->sums.contexts.raw,       &rank->sums.functions.raw,
        &rank->thread_cpu.raw,          &rank->function_waits.raw,
        &rank->region_sums.raw,         &rank->thread_regions.raw,
        &rank->file_groups.raw,         &rank->stretches.raw,
        &rank->module_amounts.raw,      &rank->library_amounts.raw,
        &rank->devices.functions.raw,   &rank->devices.kernel_seconds.raw,
        &rank->devices.site_seconds.raw};
    TABLE_EACH (each, sums)
        sparse_free(*each);
    TABLE_EACH (table, rank->tables)
        sparse_free(&table->raw);
    TABLE_EACH (table, rank->lines)
        sparse_free(&table->raw);
    TABLE_EACH (table, rank->loops)
        sparse_free(&table->raw);
    TABLE_EACH (table, rank->call_seconds)
        sparse_free(&table->raw);
    free(rank->modules);
    free(rank->region_samples.items);
    free(rank->charged_functions.items);
    free(rank->rules.items);
    free(rank->function_amounts.items);
    free(rank->routes.items);
    map_free(&rank->route_numbers);
    fold_small_paths_if_due(rank->model);
    free(rank);
}
