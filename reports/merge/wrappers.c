#include "reports/merge/wrappers.h"

enum { MOST_PLACES = 4 };

/* Of the whole run's. */
static const double MOST_COMPUTING_SHARE = 0.02;

struct function_edges {
    uint32_t places;
    uint32_t callers;
};

/* For each function, whether much is computed in or under it. The caller frees the result. */
static bool *find_computing(const struct model *model)
{
    AUTO_FREE double *below = xcalloc(model->contexts.count, sizeof *below);
    AUTO_FREE double *seconds = xcalloc(model->catalog.functions.count, sizeof *seconds);
    for (uint32_t number = model->contexts.count; --number;) {
        const struct context *context = &model->contexts.items[number];
        below[number] += context->computing_seconds;
        below[context->parent] += below[number];
        seconds[context->function] += context->is_recursion ? 0 : below[number];
    }
    /* One or two samples can land anywhere. */
    double period = longest_sample_seconds(model->overview.first);
    double most =
        MOST_COMPUTING_SHARE * measures_total(&model->overview.measures, CPU_MEASURE).sum +
        2.5 * period;
    bool *computes = xcalloc(model->catalog.functions.count, sizeof *computes);
    for (size_t function = 0; function < model->catalog.functions.count; function++)
        computes[function] = seconds[function] > most;
    return computes;
}

static uint32_t caller_of(const struct model *model, const struct call_edge *edge)
{
    return model->catalog.sites.items[edge->site].function;
}

static struct function_edges *count_edges(const struct model *model, enum call_group group)
{
    struct function_edges *counts = xcalloc(model->catalog.functions.count, sizeof *counts);
    struct map places = {0}, callers = {0};
    ARRAY_EACH (edge, model->calls.edges) {
        if (edge->group != group || !edge->site)
            continue;
        uint32_t caller = caller_of(model, edge);
        counts[caller].places += !(*map_at(&places, edge->site, edge->address))++;
        if (caller != edge->callee)
            counts[edge->callee].callers += !(*map_at(&callers, edge->callee, caller))++;
    }
    map_free(&places);
    map_free(&callers);
    return counts;
}

static void find_in_group(const struct model *model, enum call_group group, const bool *computes,
                          uint8_t *wrappers)
{
    AUTO_FREE struct function_edges *counts = count_edges(model, group);
    /* Each round goes at least one level further down a chain of wrappers. */
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        ARRAY_EACH (edge, model->calls.edges) {
            const struct function_edges *callee = &counts[edge->callee];
            if (edge->group != group || !edge->site || is_wrapper(wrappers, edge->callee, group) ||
                !callee->places || callee->places > MOST_PLACES || computes[edge->callee])
                continue;
            if (callee->callers > callee->places ||
                is_wrapper(wrappers, caller_of(model, edge), group)) {
                wrappers[edge->callee] |= 1U << group;
                has_grown = true;
            }
        }
    }
}

uint8_t *wrappers_find(const struct model *model)
{
    uint8_t *wrappers = xcalloc(model->catalog.functions.count + 1, sizeof *wrappers);
    if (!model->calls.edges.count)
        return wrappers;
    AUTO_FREE bool *computes = find_computing(model);
    for (enum call_group group = 0; group < CALL_GROUP_COUNT; group++)
        find_in_group(model, group, computes, wrappers);
    return wrappers;
}

static bool is_kept(const struct model *model, const uint8_t *wrappers, const struct call_row *row)
{
    if (model->calls.has_too_many_sites)
        return !row->through;
    /* MPI-IO has the same sites in both its groups. */
    enum call_group group =
        function_is_mpi_io(model_function(model, row->function)) ? CALLS_IO : row->group;
    const struct path_step *steps = model->calls.paths.steps.items;
    for (uint32_t at = row->through; at; at = steps[at - 1].parent)
        if (!is_wrapper(wrappers, steps[at - 1].function, group))
            return false;
    return !row->has_outer_site || !row->place ||
           !is_wrapper(wrappers, model->catalog.sites.items[row->place].function, group);
}

void wrappers_look_through(struct model *model, const uint8_t *wrappers)
{
    struct call_table all = model->calls.by[BY_SITE], kept = {0};
    ARRAY_EACH (row, all.rows)
        if (is_kept(model, wrappers, row)) {
            row->has_outer_site = false;
            call_row_join(call_table_row_like(&kept, row), row, &model->overview.ranks);
        }
    call_table_free(&all);
    model->calls.by[BY_SITE] = kept;
}
