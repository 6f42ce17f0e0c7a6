#include "reports/model/model.h"

#include "reports/model/contexts.h"
#include "reports/model/rank_sums.h"

struct model model_new(struct name_library *names, const struct groups *groups,
                       const struct selection *selection)
{
    struct model model = {
        .folder = names->folder, .selection = *selection, .catalog = catalog_new(names, groups)};
    ARRAY_ADD(model.contexts)->is_selected = !selection->functions.count;
    ARRAY_ADD(model.resolved)->mpi_call = NO_FUNCTION;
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
    /* A rank that died before it had a program joins the first, and the first program joins it. */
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

const struct measure *model_measure(const struct model *model)
{
    static const struct measure time = {.name = TIME_MEASURE, .label = "wall time"};
    const char *name = model->selection.metric;
    const struct measure *measure =
        measures_find(&model->overview.measures, name ? name : TIME_MEASURE);
    static const struct measure event = {.name = "", .label = "", .unit = MEASURED_IN_COUNTS};
    return measure ? measure : name ? &event : &time;
}

bool model_has_calls(const struct model *model, enum call_group group)
{
    ARRAY_EACH (row, model->calls.by[BY_FUNCTION].rows)
        if (row->group == group)
            return true;
    return overview_has_group(&model->overview, group);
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

void model_free(struct model *model)
{
    ARRAY_EACH (program, model->programs) {
        TABLE_EACH (table, program->tables)
            time_table_free(table);
        free(program->ranks.items);
    }
    TABLE_EACH (table, model->lines)
        time_table_free(table);
    rank_sums_free(&model->context_sums);
    rank_sums_free(&model->function_sums);
    ARRAY_EACH (position, model->positions)
        free(position->ranks.items);
    free(model->positions.items);
    call_tables_free(&model->calls);
    thread_table_free(&model->threads);
    region_tree_free(&model->regions);
    rank_summaries_free(&model->summaries);
    free(model->rank_values.items);
    free(model->resolved.items);
    map_free(&model->resolved_numbers);
    free(model->programs.items);
    free(model->profiles.items);
    free(model->contexts.items);
    map_free(&model->context_numbers);
    overview_free(&model->overview);
    catalog_free(&model->catalog);
}
