#include "reports/model.h"

#include <math.h>

#include "reports/contexts.h"

/* One rank's seconds at a context, or in a function. */
struct amounts {
    bool is_touched;
    double self[CLOCK_KINDS];
    double total[CLOCK_KINDS];
    double charged[CLOCK_KINDS];
};

/* Sparse sums: only what a rank touches is visited and cleared, however large the model is. */
struct sheet {
    ARRAY(struct amounts) amounts;
    ARRAY(uint32_t) touched;
};

struct merge_scratch {
    struct sheet contexts;
    struct sheet functions;
};

struct model model_new(const char *folder, const struct groups *groups, bool rolls_up)
{
    struct model model = {.folder = folder,
                          .rolls_up = rolls_up,
                          .catalog = catalog_new(folder, groups),
                          .scratch = xcalloc(1, sizeof *model.scratch)};
    ARRAY_ADD(model.contexts)->parent = 0;
    return model;
}

static struct amounts *touch(struct sheet *sheet, uint32_t index)
{
    while (sheet->amounts.count <= index)
        ARRAY_ADD(sheet->amounts)->is_touched = false;
    struct amounts *amounts = &sheet->amounts.items[index];
    if (!amounts->is_touched)
        *ARRAY_ADD(sheet->touched) = index;
    amounts->is_touched = true;
    return amounts;
}

static void wipe(struct sheet *sheet)
{
    ARRAY_EACH (index, sheet->touched)
        sheet->amounts.items[*index] = (struct amounts){0};
    sheet->touched.count = 0;
}

static struct function_profile *profile_of(struct model *model, uint32_t function)
{
    while (model->profiles.count <= function)
        ARRAY_ADD(model->profiles)->is_listed = false;
    return &model->profiles.items[function];
}

static struct row *row_of(struct table *table, uint32_t function)
{
    uint32_t *number = map_at(&table->row_numbers, 0, function);
    if (!*number) {
        ARRAY_ADD(table->rows)->function = function;
        *number = table->rows.count;
    }
    return &table->rows.items[*number - 1];
}

static struct program *program_of(struct model *model, const struct profile *profile)
{
    const char *name = "";
    ARRAY_EACH (thread, profile->threads)
        if ((thread->flags & THREAD_MAIN) && thread->program) {
            uint32_t module =
                catalog_module(&model->catalog, &profile->modules.items[thread->program - 1]);
            name = model->catalog.modules.items[module]->name;
        }
    /* A rank that died before it had a program joins the first, and the first program joins it. */
    ARRAY_EACH (program, model->programs)
        if (strcmp(program->name, name) == 0 || !*name || !*program->name) {
            program->name = *name ? name : program->name;
            return program;
        }
    struct program *program = ARRAY_ADD(model->programs);
    program->name = name;
    return program;
}

static void count_events(struct model *model, double *sums, const double *factors, double count)
{
    for (size_t event = 0; event < model->overview.events.count; event++)
        sums[event] += factors[event] * count;
}

static void count_cell(struct model *model, struct program *program,
                       const struct profile_cell *cell, struct node_meaning node,
                       bool of_main_thread, event_factors factors)
{
    uint32_t context = node.context;
    const struct context *at = &model->contexts.items[context];
    uint32_t charged = context_charged_function(model, context);
    struct function_profile *function = profile_of(model, at->function);
    struct amounts *amounts = touch(&model->scratch->contexts, context);
    bool is_time = cell->metric < METRIC_FIRST_COUNTER;
    double weight = (double)cell->weight, samples = is_time ? (double)cell->samples : 0;
    const double *counter_factors = is_time ? NULL : factors[cell->metric - METRIC_FIRST_COUNTER];
    const bool belongs[CLOCK_KINDS] = {
        [CLOCK_WALL] = of_main_thread, [CLOCK_CPU] = cell->metric != METRIC_OFF_CPU};
    for (int clock = 0; clock < CLOCK_KINDS; clock++) {
        if (!belongs[clock])
            continue;
        struct table *table = &program->tables[clock];
        struct row *row = row_of(table, charged);
        row->samples += samples;
        table->total.samples += samples;
        if (is_time) {
            amounts->self[clock] += weight / 1e9;
        } else {
            count_events(model, row->events, counter_factors, weight);
            count_events(model, table->total.events, counter_factors, weight);
        }
    }
    unsigned group = model->catalog.functions.items[charged].group;
    thread_table_add(&model->threads, cell, charged, group == GROUP_OMP);
    if (is_time && of_main_thread && node.mpi_call != NO_FUNCTION)
        call_tables_add_sampled(&model->calls, node.mpi_call, node.site, weight / 1e9);
    if (!is_time)
        count_events(model, function->events, counter_factors, weight);
    else if (!of_main_thread && cell->samples)
        program->other_threads_cpu += weight / 1e9;
    function->samples += samples;
    model->samples += samples;
    model->cut_samples += at->is_cut ? samples : 0;
}

static int compare_descending(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)right, *(const uint32_t *)left);
}

/* Children are numbered after their parents, so one pass downwards sums each subtree. */
static void sum_contexts_into_functions(struct model *model)
{
    struct sheet *contexts = &model->scratch->contexts, *functions = &model->scratch->functions;
    for (size_t i = 0; i < contexts->touched.count; i++)
        touch(contexts, model->contexts.items[contexts->touched.items[i]].parent);
    ARRAY_SORT(contexts->touched, compare_descending);
    ARRAY_EACH (number, contexts->touched) {
        struct context *context = &model->contexts.items[*number];
        struct amounts *here = &contexts->amounts.items[*number];
        for (int clock = 0; *number && clock < CLOCK_KINDS; clock++) {
            here->total[clock] += here->self[clock];
            contexts->amounts.items[context->parent].total[clock] += here->total[clock];
            context->self[clock] += here->self[clock];
            struct amounts *function = touch(functions, context->function);
            function->self[clock] += here->self[clock];
            function->total[clock] += context->is_recursion ? 0 : here->total[clock];
            if (here->self[clock] > 0)
                touch(functions, context_charged_function(model, *number))->charged[clock] +=
                    here->self[clock];
        }
    }
}

static void spread_functions(struct model *model, struct program *program)
{
    const struct amounts *root = touch(&model->scratch->contexts, 0);
    for (int clock = 0; clock < CLOCK_KINDS; clock++) {
        struct table *table = &program->tables[clock];
        spread_add(&table->total.time, &program->ranks, root->total[clock]);
        ARRAY_EACH (number, model->scratch->functions.touched) {
            const struct amounts *amounts = &model->scratch->functions.amounts.items[*number];
            struct function_profile *function = profile_of(model, *number);
            function->is_listed = true;
            spread_add(&function->self[clock], &model->overview.ranks, amounts->self[clock]);
            spread_add(&function->total[clock], &model->overview.ranks, amounts->total[clock]);
            if (amounts->charged[clock] <= 0)
                continue;
            struct row *row = row_of(table, *number);
            spread_add(&row->time, &program->ranks, amounts->charged[clock]);
            row->greatest_share =
                MAX(row->greatest_share, amounts->charged[clock] / root->total[clock]);
        }
    }
}

static void count_calls(struct model *model, struct program *program, const struct profile *profile,
                        const uint32_t *modules)
{
    AUTO_FREE uint32_t *sites = xcalloc(profile->calls.count + 1, sizeof *sites);
    ARRAY_EACH (call, profile->calls) {
        uint32_t *site = &sites[call - profile->calls.items];
        *site =
            call->module ? catalog_site(&model->catalog, modules[call->module], call->address) : 0;
        uint32_t function = call_tables_add(&model->calls, &model->catalog, call, *site);
        if (function == NO_FUNCTION)
            continue;
        profile_of(model, function)->calls += (double)call->calls;
        profile_of(model, function)->is_listed = true;
        for (int clock = call->thread ? CLOCK_CPU : CLOCK_WALL; clock < CLOCK_KINDS; clock++) {
            row_of(&program->tables[clock], function)->calls += (double)call->calls;
            program->tables[clock].total.calls += (double)call->calls;
        }
    }
    call_tables_end_rank(&model->calls, &model->catalog, profile, sites, &model->overview.ranks);
}

/* Ranks that spin in one MPI call are at different instructions, but in the same place. */
static void note_position(struct model *model, unsigned rank, const struct profile *profile,
                          const struct node_meaning *nodes)
{
    if (json_is_integer(json_object_get(profile->facts, "exit_code")))
        return;
    size_t node = json_integer_value(json_object_get(profile->facts, "last_node"));
    uint32_t context = node <= profile->nodes.count ? nodes[node].context : 0;
    for (uint32_t charged = context ? context_charged_function(model, context) : 0;
         context && model->contexts.items[context].function != charged;)
        context = model->contexts.items[context].parent;
    double date =
        fact_number(profile->facts, "start") + fact_number(profile->facts, "wall_seconds");
    model->oldest_position_date =
        model->positions.count ? MIN(model->oldest_position_date, date) : date;
    struct position *position = NULL;
    ARRAY_EACH (known, model->positions)
        position = known->context == context ? known : position;
    if (!position)
        (position = ARRAY_ADD(model->positions))->context = context;
    rank_set_append(&position->ranks, rank);
}

void model_add_rank(struct model *model, unsigned rank, const struct profile *profile)
{
    event_factors factors;
    overview_add_rank(&model->overview, rank, profile->facts, factors);
    AUTO_FREE uint32_t *modules = xcalloc(profile->modules.count + 1, sizeof *modules);
    for (size_t i = 0; i < profile->modules.count; i++)
        modules[i + 1] = catalog_module(&model->catalog, &profile->modules.items[i]);
    AUTO_FREE struct node_meaning *nodes = contexts_of_profile(model, profile, modules);
    struct program *program = program_of(model, profile);
    *ARRAY_ADD(program->ranks) = rank;
    thread_table_begin_rank(&model->threads, profile);
    ARRAY_EACH (cell, profile->cells)
        count_cell(model, program, cell, nodes[cell->node],
                   profile->threads.items[cell->thread].flags & THREAD_MAIN, factors);
    thread_table_end_rank(&model->threads, &model->overview.ranks);
    count_calls(model, program, profile, modules);
    note_position(model, rank, profile, nodes);
    sum_contexts_into_functions(model);
    spread_functions(model, program);
    wipe(&model->scratch->contexts);
    wipe(&model->scratch->functions);
}

bool row_is_small(const struct table *table, const struct row *row, double event_share)
{
    for (int event = 0; event < MAX_COUNTERS; event++)
        if (fabs(row->events[event]) > event_share * fabs(table->total.events[event]))
            return false;
    return row->greatest_share < 0.01;
}

double model_totals(const struct model *model, double events[MAX_COUNTERS])
{
    double cpu_seconds = 0;
    ARRAY_EACH (event, model->overview.events)
        events[event - model->overview.events.items] = event->total;
    ARRAY_EACH (program, model->programs)
        cpu_seconds += program->tables[CLOCK_CPU].total.time.sum;
    return cpu_seconds;
}

static void sheet_free(struct sheet *sheet)
{
    free(sheet->amounts.items);
    free(sheet->touched.items);
}

void model_free(struct model *model)
{
    ARRAY_EACH (program, model->programs) {
        TABLE_EACH (table, program->tables) {
            free(table->rows.items);
            map_free(&table->row_numbers);
        }
        free(program->ranks.items);
    }
    sheet_free(&model->scratch->contexts);
    sheet_free(&model->scratch->functions);
    ARRAY_EACH (position, model->positions)
        free(position->ranks.items);
    free(model->positions.items);
    call_tables_free(&model->calls);
    thread_table_free(&model->threads);
    free(model->scratch);
    free(model->programs.items);
    free(model->profiles.items);
    free(model->contexts.items);
    map_free(&model->context_numbers);
    overview_free(&model->overview);
    catalog_free(&model->catalog);
}
