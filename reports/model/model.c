#include "reports/model/model.h"

#include "reports/model/contexts.h"

struct model model_new(struct name_library *names, const struct groups *groups,
                       const struct selection *selection)
{
    struct model model = {
        .folder = names->folder, .selection = *selection, .catalog = catalog_new(names, groups)};
    if (selection->metric && strcasecmp(selection->metric, TIME_MEASURE) == 0)
        model.selection.metric = NULL;
    model.overview.start = model.oldest_position_date = LARGEST_FACT;
    ARRAY_ADD(model.contexts)->is_selected = !selection->functions.count;
    ARRAY_ADD(model.resolved.stacks)->mpi_call = NO_FUNCTION;
    ARRAY_ADD(model.loops.rows)->site = 0;
    ARRAY_ADD(model.regions.nodes)->is_selected = !selection->regions.count;
    return model;
}

struct function_profile *model_profile_of(struct model *model, uint32_t function)
{
    while (model->profiles.count <= function)
        ARRAY_ADD(model->profiles)->is_listed = false;
    return &model->profiles.items[function];
}

struct program *model_program_named(struct model *model, const char *name)
{
    /* A rank that died before it had a program has no name, and counts with the first program. */
    ARRAY_EACH (program, model->programs)
        if (strcmp(program->name, name) == 0 || !*name || !*program->name) {
            program->name = *name ? catalog_word(&model->catalog, name) : program->name;
            return program;
        }
    struct program *program = ARRAY_ADD(model->programs);
    program->name = catalog_word(&model->catalog, name);
    return program;
}

struct position *model_position_at(struct model *model, uint32_t context)
{
    ARRAY_EACH (known, model->positions)
        if (known->context == context)
            return known;
    struct position *position = ARRAY_ADD(model->positions);
    position->context = context;
    return position;
}

struct sampled_address *model_address_at(struct model *model, uint32_t module, uint64_t address)
{
    uint32_t *number = map_at(&model->address_numbers, module, address);
    return ARRAY_NUMBERED(model->addresses, number, .module = module, .address = address);
}

const struct measure *model_measure(const struct model *model)
{
    /* For a model without ranks, and for a name that selection_check() will refuse. */
    static const struct measure unmeasured = {.name = TIME_MEASURE, .label = "wall time"};
    const char *name = model->selection.metric ? model->selection.metric : TIME_MEASURE;
    const struct measure *measure = measures_find(&model->overview.measures, name);
    return measure ? measure : &unmeasured;
}

bool model_has_calls(const struct model *model, enum call_group group)
{
    ARRAY_EACH (row, model->calls.by[BY_FUNCTION].rows)
        if (row->group == group)
            return true;
    return overview_has_group(&model->overview, group);
}

struct efficiency model_efficiency(const struct model *model, uint32_t region)
{
    enum { LEAST_REGION_SAMPLES = 25 };
    const struct efficiency_sums *sums = &model->regions.nodes.items[region].efficiency;
    double sample_seconds = typical_sample_seconds(model->overview.first);
    return region && sums->longest < LEAST_REGION_SAMPLES * sample_seconds
               ? no_efficiency
               : efficiency_of(sums, model->overview.ranks.count, sample_seconds);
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

void model_path_of(const struct model *model, uint32_t context, function_path *path)
{
    path->count = 0;
    for (uint32_t at = context; at; at = model->contexts.items[at].parent)
        *ARRAY_ADD(*path) = 0;
    size_t position = path->count;
    for (uint32_t at = context; position; at = model->contexts.items[at].parent)
        path->items[--position] = model->contexts.items[at].function;
}

void model_free(struct model *model)
{
    gathered_ranks_free(&model->gathered);
    ARRAY_EACH (program, model->programs) {
        TABLE_EACH (table, program->tables)
            time_table_free(table);
        free(program->ranks.items);
    }
    TABLE_EACH (table, model->lines)
        time_table_free(table);
    free(model->addresses.items);
    map_free(&model->address_numbers);
    loop_table_free(&model->loops);
    ARRAY_EACH (position, model->positions)
        free(position->ranks.items);
    free(model->positions.items);
    free(model->python.rows.items);
    map_free(&model->python.numbers);
    word_list_free(&model->export_names);
    library_table_free(&model->libraries);
    call_tables_free(&model->calls);
    free(model->peers.pairs.items);
    device_table_free(&model->devices);
    wait_states_free(model->wait_states);
    file_groups_free(&model->files);
    thread_table_free(&model->threads);
    pool_table_free(&model->pools);
    region_tree_free(&model->regions);
    rank_summaries_free(&model->summaries);
    history_free(&model->history);
    free(model->rank_values.items);
    breakdown_free(&model->breakdown);
    free(model->resolved.stacks.items);
    map_free(&model->resolved.numbers);
    free(model->programs.items);
    free(model->profiles.items);
    free(model->contexts.items);
    map_free(&model->context_numbers);
    overview_free(&model->overview);
    catalog_free(&model->catalog);
}
