#include "reports/contexts.h"

#include "reports/rollup.h"

static uint32_t child_context(struct model *model, uint32_t parent, uint32_t function)
{
    const struct context *contexts = model->contexts.items;
    const struct function *callee = &model->catalog.functions.items[function];
    /* A Fortran binding and the C function under it have become the same function. */
    if (parent && contexts[parent].function == function && callee->group == GROUP_MPI)
        return parent;
    uint32_t *number = map_at(&model->context_numbers, parent, function);
    if (*number)
        return *number;
    struct context made = {
        .parent = parent, .function = function, .is_cut = contexts[parent].is_cut};
    made.is_cut |= !parent && function == catalog_marker(&model->catalog, MARKER_CUT);
    for (uint32_t above = parent; above && !made.is_recursion; above = contexts[above].parent)
        made.is_recursion = contexts[above].function == function;
    *ARRAY_ADD(model->contexts) = made;
    return *number = model->contexts.count - 1;
}

uint32_t *contexts_of_profile(struct model *model, const struct profile *profile)
{
    struct catalog *catalog = &model->catalog;
    AUTO_FREE uint32_t *modules = xcalloc(profile->modules.count + 1, sizeof *modules);
    for (size_t i = 0; i < profile->modules.count; i++)
        modules[i + 1] = catalog_module(catalog, &profile->modules.items[i]);
    AUTO_FREE uint32_t *for_callees = xcalloc(profile->nodes.count + 1, sizeof *for_callees);
    uint32_t *for_samples = xcalloc(profile->nodes.count + 1, sizeof *for_samples);

    for (size_t number = 1; number <= profile->nodes.count; number++) {
        const struct profile_node *node = &profile->nodes.items[number - 1];
        uint32_t context = for_callees[node->parent];
        /* A hook shows only where the time is its own. */
        bool is_hook =
            node->module && (profile->modules.items[node->module - 1].flags & MODULE_SAMPLER);
        if (is_hook) {
            context =
                child_context(model, context, catalog_bracket_row(catalog, "[prun]", GROUP_ETC));
        } else if (!node->module) {
            context = child_context(model, context, catalog_marker(catalog, node->address));
        } else {
            const uint32_t *chain = catalog_chain(catalog, modules[node->module], node->address);
            for (uint32_t i = 1; i <= chain[0]; i++)
                context = child_context(model, context, chain[i]);
        }
        for_samples[number] = context;
        for_callees[number] = is_hook ? for_callees[node->parent] : context;
    }
    return for_samples;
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

uint32_t context_charged_function(struct model *model, uint32_t number)
{
    struct context *context = &model->contexts.items[number];
    if (!model->rolls_up)
        return context->function;
    if (!context->charged) {
        function_path path = {0};
        model_path_of(model, number, &path);
        size_t position = rollup_position(model->catalog.functions.items, path.items, path.count);
        context->charged = 1 + path.items[position];
        free(path.items);
    }
    return context->charged - 1;
}
