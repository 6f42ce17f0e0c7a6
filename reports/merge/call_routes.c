#include "reports/merge/call_routes.h"

#include "reports/model/python_rollup.h"

/* A call in one function of a stack. */
struct stack_step {
    uint32_t site;
    uint64_t address;
    uint32_t plain_site; /* the same, but an outlined region keeps its own name */
};

typedef ARRAY(struct stack_step) stack_steps;

/* Appends a frame's functions, the innermost first, without those inlined from system headers. */
static void add_steps(struct rank_state *rank, const struct profile_node *frame, uint32_t context,
                      stack_steps *steps)
{
    struct catalog *catalog = &rank->model->catalog;
    struct code_place place = code_place_of(rank->model, rank->profile, rank->modules, frame);
    if (!place.module) {
        uint32_t site = place.address >= FIRST_NAMED_FRAME ? place.address - FIRST_NAMED_FRAME : 0;
        *ARRAY_ADD(*steps) = (struct stack_step){site, 0, site};
        return;
    }
    if (catalog->modules.items[place.module - 1]->identity.flags & MODULE_SAMPLER)
        return;
    const uint32_t *chain = catalog_chain(catalog, place.module - 1, place.address);
    for (uint32_t position = chain[0]; position; position--) {
        const struct context *here = &rank->model->contexts.items[context];
        bool is_outlined = function_is_outlined(model_function(rank->model, chain[position]));
        /* In the call tree, an outlined region has the context of the code that opened it. */
        context = is_outlined ? context : here->parent;
        if (chain_is_system_inline(chain, position))
            continue;
        uint32_t plain =
            catalog_line(catalog, place.module - 1, place.address, position - 1, chain[position]);
        struct site site = catalog->sites.items[plain];
        site.function = here->function;
        *ARRAY_ADD(*steps) =
            (struct stack_step){is_outlined ? catalog_site_like(catalog, site) : plain,
                                site.line ? 0 : place.address, plain};
    }
}

/* The steps outwards from the node, as far as they are needed: for the route, or because their
 * edges have not been noted yet. */
static stack_steps steps_from(struct rank_state *rank, uint32_t node, enum call_group group,
                              uint32_t site)
{
    stack_steps steps = {0};
    for (bool was_noted = false; node && !(was_noted && steps.count > MOST_WRAPPERS);) {
        const struct profile_node *frame = &rank->profile->nodes.items[node - 1];
        struct resolved_stack *stack = &rank->model->resolved.stacks.items[rank->resolved[node]];
        if (!stack->is_passed_over)
            add_steps(rank, frame, stack->callees_parent, &steps);
        /* The frames below the call's site are a runtime's. */
        if (steps.count && steps.items[0].plain_site != site)
            steps.count = 0;
        was_noted = stack->groups_noted >> group & 1;
        stack->groups_noted |= (steps.count > 0) << group;
        node = frame->parent;
    }
    return steps;
}

static bool is_program_code(const struct model *model, uint32_t site)
{
    uint32_t function = model->catalog.sites.items[site].function;
    unsigned group = function == NO_FUNCTION ? GROUP_ETC : model_function(model, function)->group;
    return group != GROUP_ETC && group != GROUP_OMP && group != GROUP_PTHREAD &&
           group != GROUP_PYTHON;
}

static uint32_t python_path_to(struct model *model, uint32_t context)
{
    context_path shown = python_shown_path(model, context);
    uint32_t path = 0;
    ARRAY_EACH (step, shown)
        if (!step->is_system_inline)
            path = path_tree_extend(&model->calls.paths, path, step->function);
    free(shown.items);
    return path;
}

static uint32_t path_to(struct model *model, uint32_t context)
{
    if (model->contexts.items[context].has_python)
        return python_path_to(model, context);
    function_path functions = {0};
    for (uint32_t at = context; at; at = model->contexts.items[at].parent)
        if (!model->contexts.items[at].is_system_inline)
            *ARRAY_ADD(functions) = model->contexts.items[at].function;
    uint32_t path = 0;
    for (size_t i = functions.count; i--;)
        path = path_tree_extend(&model->calls.paths, path, functions.items[i]);
    free(functions.items);
    return path;
}

static struct call_route find_route(struct rank_state *rank, const struct profile_call *call,
                                    enum call_group group, uint32_t site, uint32_t callee)
{
    struct model *model = rank->model;
    uint32_t caller = model->resolved.stacks.items[rank->resolved[call->node]].callees_parent;
    struct call_route route = {path_to(model, caller), .site_count = 1, .sites = {site}};
    stack_steps steps = steps_from(rank, call->node, group, site);
    route.sites[0] = steps.count ? steps.items[0].site : site;
    bool is_unbroken = group != CALLS_OMP;
    ARRAY_EACH (step, steps) {
        bool is_program = is_program_code(model, step->site);
        is_unbroken &= is_program && route.site_count <= MOST_WRAPPERS;
        if (is_unbroken && step != steps.items) {
            route.wrappers[route.site_count] =
                path_tree_extend(&model->calls.paths, route.wrappers[route.site_count - 1], callee);
            route.sites[route.site_count++] = step->site;
        }
        if (is_program && callee != NO_FUNCTION)
            call_tables_add_edge(&model->calls,
                                 (struct call_edge){group, step->site, step->address, callee});
        callee = model->catalog.sites.items[step->site].function;
    }
    free(steps.items);
    return route;
}

const struct call_route *call_route_of(struct rank_state *rank, const struct profile_call *call,
                                       enum call_group group, uint32_t site, uint32_t called)
{
    if (rank->routes_generation != rank->model->resolved.generation) {
        rank->routes_generation = rank->model->resolved.generation;
        rank->routes.count = 0;
        map_free(&rank->route_numbers);
    }
    uint32_t *number =
        map_at(&rank->route_numbers, rank->resolved[call->node], (uint64_t)site << 32 | called);
    if (!*number) {
        *ARRAY_ADD(rank->routes) = find_route(rank, call, group, site, called);
        *number = rank->routes.count;
    }
    return &rank->routes.items[*number - 1];
}
