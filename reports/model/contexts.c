#include "reports/model/contexts.h"

#include "reports/model/rollup.h"

static const struct function *function_at(const struct model *model, uint32_t context)
{
    return model_function(model, model->contexts.items[context].function);
}

static uint32_t *context_number(struct model *model, uint32_t parent, uint32_t function,
                                uint32_t site)
{
    return map_at(&model->context_numbers, parent, (uint64_t)site << 32 | function);
}

uint32_t context_child(struct model *model, uint32_t parent, uint32_t function, uint32_t site)
{
    const struct context *contexts = model->contexts.items;
    const struct function *callee = model_function(model, function);
    /* A Fortran binding and the C function under it have become the same function. */
    if (parent && contexts[parent].function == function && callee->group == GROUP_MPI)
        return parent;
    uint32_t *number = context_number(model, parent, function, site);
    if (*number)
        return *number;
    struct context made = {.parent = parent,
                           .function = function,
                           .site = site,
                           .is_cut = contexts[parent].is_cut,
                           .is_selected = contexts[parent].is_selected ||
                                          name_matches(&model->selection.functions, callee->name)};
    made.is_cut |= !parent && !callee->module && strcmp(callee->name, CUT_NAME) == 0;
    made.is_small_paths = !callee->module && strcmp(callee->name, SMALL_PATHS_NAME) == 0;
    model->has_small_paths |= made.is_small_paths;
    for (uint32_t above = parent; above && !made.is_recursion; above = contexts[above].parent)
        made.is_recursion = contexts[above].function == function;
    *ARRAY_ADD(model->contexts) = made;
    return *number = model->contexts.count - 1;
}

void contexts_forget(struct model *model)
{
    model->contexts.count = 0;
    map_free(&model->context_numbers);
    resolved_stacks_forget(model);
}

void context_put_back(struct model *model, struct context context)
{
    if (model->contexts.count)
        *context_number(model, context.parent, context.function, context.site) =
            model->contexts.count;
    *ARRAY_ADD(model->contexts) = context;
}

/* clang's outlined regions and tasks are nameless, and belong to the code that made them. */
static uint32_t opener_of_outlined(const struct model *model, uint32_t context, uint32_t function)
{
    const char *name = model_function(model, function)->name;
    if (!strstr(name, ".omp_outlined") && !starts_with(name, ".omp_task_entry."))
        return 0;
    while (context && function_at(model, context)->group != GROUP_USER)
        context = model->contexts.items[context].parent;
    return context;
}

static uint32_t descend_frame(struct model *model, struct code_place place,
                              const struct resolved_stack *above)
{
    struct catalog *catalog = &model->catalog;
    uint32_t module = place.module - 1, context = above->callees_parent;
    const uint32_t *chain = catalog_chain(catalog, module, place.address);
    uint32_t vanished = above->caller.module
                            ? catalog_vanished_callee(catalog, above->caller.module - 1,
                                                      above->caller.address, module, chain[1])
                            : NO_FUNCTION;
    if (vanished != NO_FUNCTION)
        context = context_child(model, context, vanished, 0);
    for (uint32_t i = 1; i <= chain[0]; i++) {
        uint32_t opener = opener_of_outlined(model, context, chain[i]);
        /* gcc's have their opener's name, and hang right below it. */
        if (above->context != above->callees_parent && i == 1 && context &&
            model->contexts.items[context].function == chain[i])
            opener = context;
        const struct context *same = &model->contexts.items[opener];
        uint32_t function = opener ? same->function : chain[i];
        uint32_t site = model->selection.by_line
                            ? catalog_line(catalog, module, place.address, i - 1, function)
                            : 0;
        context = context_child(model, opener ? same->parent : context, function, site);
    }
    return context;
}

static uint32_t descend_marker(struct model *model, uint32_t context, enum marker marker)
{
    if (marker != MARKER_MPI_SYNC || !context)
        return context_child(model, context, catalog_marker(&model->catalog, marker), 0);
    struct context call = model->contexts.items[context];
    return context_child(model, call.parent, catalog_sync_function(&model->catalog, call.function),
                         0);
}

static struct resolved_stack resolve_below(struct model *model, struct resolved_stack above,
                                           struct code_place place)
{
    struct catalog *catalog = &model->catalog;
    struct resolved_stack stack = above;
    stack.is_complete = stack.is_user_code = false;
    if (place.module &&
        (catalog->modules.items[place.module - 1]->identity.flags & MODULE_SAMPLER)) {
        stack.context = context_child(model, above.callees_parent,
                                      catalog_bracket_row(catalog, "[prun]", GROUP_ETC), 0);
        return stack;
    }
    stack.context = stack.callees_parent =
        place.module ? descend_frame(model, place, &above)
                     : descend_marker(model, above.callees_parent, place.address);
    stack.caller = place;
    unsigned group = function_at(model, stack.context)->group;
    if (stack.mpi_call == NO_FUNCTION && group == GROUP_USER && place.module) {
        /* Only the OpenMP wrappers call back into the code that called them. */
        stack.is_in_parallel_region |= above.context != above.callees_parent && above.user.module &&
                                       above.user.module == above.caller.module &&
                                       above.user.address == above.caller.address;
        stack.user = place;
        stack.is_user_code = true;
    }
    if (group == GROUP_MPI_SYNC || (group == GROUP_MPI && stack.mpi_call == NO_FUNCTION))
        stack.mpi_call = model->contexts.items[stack.context].function;
    return stack;
}

uint32_t resolve_child(struct model *model, uint32_t above, struct code_place place)
{
    uint32_t *known = map_at(&model->resolved_numbers, above,
                             place.address + place.module * UINT64_C(0xc2b2ae3d27d4eb4f));
    if (!*known) {
        *known = model->resolved.count;
        struct resolved_stack stack = resolve_below(model, model->resolved.items[above], place);
        *ARRAY_ADD(model->resolved) = stack;
    }
    return *known;
}

uint32_t resolve_node(struct model *model, const struct profile *profile, const uint32_t *modules,
                      uint32_t *known, uint32_t node)
{
    uint32_t path[MAX_STACK_DEPTH];
    size_t depth = 0;
    for (uint32_t at = node; at && !known[at]; at = profile->nodes.items[at - 1].parent)
        path[depth++] = at;
    while (depth--) {
        const struct profile_node *frame = &profile->nodes.items[path[depth] - 1];
        struct code_place place = {frame->module ? 1 + modules[frame->module] : 0, frame->address};
        known[path[depth]] = resolve_child(model, known[frame->parent], place);
    }
    return known[node];
}

void resolved_stacks_forget(struct model *model)
{
    model->resolved.count = 1;
    map_free(&model->resolved_numbers);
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

static uint32_t find_charged(const struct model *model, uint32_t context)
{
    function_path path = {0};
    model_path_of(model, context, &path);
    if (!model->selection.keeps_leaves && path.count)
        for (size_t up = path.count - 1 -
                         rollup_position(model->catalog.functions.items, path.items, path.count);
             up; up--)
            context = model->contexts.items[context].parent;
    free(path.items);
    return context;
}

const struct resolved_stack *resolved_stack_complete(struct model *model, uint32_t number)
{
    struct resolved_stack *stack = &model->resolved.items[number];
    if (stack->is_complete)
        return stack;
    struct context *context = &model->contexts.items[stack->context];
    if (!context->charged)
        context->charged = find_charged(model, stack->context);
    stack->user_site = stack->user.module ? catalog_site(&model->catalog, stack->user.module - 1,
                                                         stack->user.address)
                                          : 0;
    stack->is_complete = true;
    return stack;
}
