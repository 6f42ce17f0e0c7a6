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

static const struct function *function_at(const struct model *model, uint32_t context)
{
    return &model->catalog.functions.items[model->contexts.items[context].function];
}

/* clang's outlined regions are nameless, and belong to the code that opened them. */
static uint32_t opener_of_outlined(const struct model *model, uint32_t context, uint32_t function)
{
    if (!strstr(model->catalog.functions.items[function].name, ".omp_outlined"))
        return 0;
    while (context && function_at(model, context)->group != GROUP_USER)
        context = model->contexts.items[context].parent;
    return context;
}

static uint32_t descend_chain(struct model *model, uint32_t context, const uint32_t *chain,
                              bool below_hook)
{
    for (uint32_t i = 1; i <= chain[0]; i++) {
        uint32_t opener = opener_of_outlined(model, context, chain[i]);
        /* gcc's have their opener's name, and hang right below it. */
        bool is_opener =
            below_hook && i == 1 && context && model->contexts.items[context].function == chain[i];
        context = opener ? opener : is_opener ? context : child_context(model, context, chain[i]);
    }
    return context;
}

/* `above` is the meaning of the node's parent. */
static uint32_t descend_frame(struct model *model, const struct profile *profile,
                              const uint32_t *modules, const struct profile_node *node,
                              const struct node_meaning *above)
{
    struct catalog *catalog = &model->catalog;
    const uint32_t *chain = catalog_chain(catalog, modules[node->module], node->address);
    const struct profile_node *caller =
        above->calling_node ? &profile->nodes.items[above->calling_node - 1] : NULL;
    uint32_t context = above->callees_parent;
    uint32_t vanished =
        caller && caller->module
            ? catalog_vanished_callee(catalog, modules[caller->module], caller->address,
                                      modules[node->module], chain[1])
            : NO_FUNCTION;
    if (vanished != NO_FUNCTION)
        context = child_context(model, context, vanished);
    return descend_chain(model, context, chain, above->context != above->callees_parent);
}

static uint32_t descend_marker(struct model *model, uint32_t context, enum marker marker)
{
    if (marker != MARKER_MPI_SYNC || !context)
        return child_context(model, context, catalog_marker(&model->catalog, marker));
    struct context call = model->contexts.items[context];
    return child_context(model, call.parent, catalog_sync_function(&model->catalog, call.function));
}

static void find_mpi_call(struct model *model, const struct profile *profile,
                          const uint32_t *modules, uint32_t number, struct node_meaning *meaning)
{
    unsigned group = function_at(model, meaning->context)->group;
    if (meaning->mpi_call == NO_FUNCTION && group == GROUP_USER &&
        profile->nodes.items[number - 1].module)
        meaning->user_node = number;
    if (group != GROUP_MPI_SYNC && (group != GROUP_MPI || meaning->mpi_call != NO_FUNCTION))
        return;
    meaning->mpi_call = model->contexts.items[meaning->context].function;
    const struct profile_node *user =
        meaning->user_node ? &profile->nodes.items[meaning->user_node - 1] : NULL;
    meaning->site = user ? catalog_site(&model->catalog, modules[user->module], user->address) : 0;
}

struct node_meaning *contexts_of_profile(struct model *model, const struct profile *profile,
                                         const uint32_t *modules)
{
    struct catalog *catalog = &model->catalog;
    struct node_meaning *meanings = xcalloc(profile->nodes.count + 1, sizeof *meanings);
    meanings[0].mpi_call = NO_FUNCTION;
    for (uint32_t number = 1; number <= profile->nodes.count; number++) {
        const struct profile_node *node = &profile->nodes.items[number - 1];
        struct node_meaning *meaning = &meanings[number];
        *meaning = meanings[node->parent];
        uint32_t above = meaning->callees_parent;
        if (node->module && (profile->modules.items[node->module - 1].flags & MODULE_SAMPLER)) {
            meaning->context =
                child_context(model, above, catalog_bracket_row(catalog, "[prun]", GROUP_ETC));
            continue;
        }
        meaning->context = meaning->callees_parent =
            node->module ? descend_frame(model, profile, modules, node, meaning)
                         : descend_marker(model, above, node->address);
        meaning->calling_node = number;
        find_mpi_call(model, profile, modules, number, meaning);
    }
    return meanings;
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
        const struct function *functions = model->catalog.functions.items;
        context->charged =
            1 + (path.count ? path.items[rollup_position(functions, path.items, path.count)] : 0);
        free(path.items);
    }
    return context->charged - 1;
}
