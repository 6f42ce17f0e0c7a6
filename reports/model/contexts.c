#include "reports/model/contexts.h"

#include "reports/model/launch_stubs.h"
#include "reports/model/python_rollup.h"
#include "reports/model/rollup.h"

static const struct function *function_at(const struct model *model, uint32_t context)
{
    return model_function(model, model->contexts.items[context].function);
}

static bool is_mpi_entry(const struct function *function)
{
    return function->group == GROUP_MPI || function_is_mpi_io(function);
}

static uint32_t *context_number(struct model *model, const struct context *context)
{
    return map_at(&model->context_numbers,
                  context->parent << 2 | context->is_interpreters << 1 | context->is_system_inline,
                  (uint64_t)context->site << 32 | context->function);
}

static uint32_t imports_row(struct model *model)
{
    return catalog_bracket_row(&model->catalog, IMPORTS_NAME, GROUP_PYTHON);
}

static void note_python(struct model *model, struct context *made)
{
    const struct context *parent = &model->contexts.items[made->parent];
    const struct function *function = model_function(model, made->function);
    bool is_python = function_is_python(function);
    made->has_python = parent->has_python || made->is_interpreters || is_python;
    made->is_in_import = parent->is_in_import || function_is_row(function, IMPORTS_NAME);
    made->is_stand_in = function_is_row(function, INTERPRETER_NAME);
    made->row = made->is_in_import && is_python && !model->selection.keeps_leaves
                    ? imports_row(model)
                    : made->function;
}

uint32_t context_like(struct model *model, const struct context *wanted)
{
    const struct context *contexts = model->contexts.items;
    uint32_t parent = wanted->parent, function = wanted->function;
    const struct function *callee = model_function(model, function);
    /* A Fortran binding and the C function under it have one name, and are one call. */
    if (parent && contexts[parent].function == function && is_mpi_entry(callee))
        return parent;
    uint32_t *number = context_number(model, wanted);
    if (*number)
        return *number;
    struct context made = {.parent = parent,
                           .function = function,
                           .site = wanted->site,
                           .is_system_inline = wanted->is_system_inline,
                           .is_interpreters = wanted->is_interpreters,
                           .is_cut = contexts[parent].is_cut,
                           .is_selected = contexts[parent].is_selected ||
                                          function_matches(&model->selection.functions, callee)};
    made.is_cut |= !parent && !callee->module && strcmp(callee->name, CUT_NAME) == 0;
    made.is_small_paths = !callee->module && strcmp(callee->name, SMALL_PATHS_NAME) == 0;
    model->has_small_paths |= made.is_small_paths;
    for (uint32_t above = parent; above && !made.is_recursion; above = contexts[above].parent)
        made.is_recursion = contexts[above].function == function;
    note_python(model, &made);
    *ARRAY_ADD(model->contexts) = made;
    return *number = model->contexts.count - 1;
}

uint32_t context_child(struct model *model, uint32_t parent, uint32_t function)
{
    return context_like(model, &(struct context){.parent = parent, .function = function});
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
        *context_number(model, &context) = model->contexts.count;
    *ARRAY_ADD(model->contexts) = context;
}

/* clang's outlined regions and tasks are nameless, and belong to the code that made them. */
static uint32_t opener_of_outlined(const struct model *model, uint32_t context, uint32_t function)
{
    if (!function_is_outlined(model_function(model, function)))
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
    uint32_t seen = catalog_chain(catalog, module, place.address)[1];
    uint32_t vanished = above->caller.module
                            ? catalog_vanished_callee(catalog, above->caller.module - 1,
                                                      above->caller.address, module, seen)
                            : NO_FUNCTION;
    if (vanished != NO_FUNCTION)
        context = context_child(model, context, vanished);
    const uint32_t *chain = catalog_chain(catalog, module, place.address);
    for (uint32_t i = 1; i <= chain[0]; i++) {
        uint32_t opener = opener_of_outlined(model, context, chain[i]);
        /* gcc's outlined regions have their opener's name, and prun's wrapper lies between. */
        if (above->context != above->callees_parent && i == 1 && context &&
            model->contexts.items[context].function == chain[i])
            opener = context;
        const struct context *same = &model->contexts.items[opener];
        uint32_t function = opener ? same->function : chain[i];
        uint32_t site = model->selection.by_line
                            ? catalog_line(catalog, module, place.address, i - 1, function)
                            : 0;
        bool is_system_inline = opener ? same->is_system_inline : chain_is_system_inline(chain, i);
        context = context_like(model, &(struct context){.parent = opener ? same->parent : context,
                                                        .function = function,
                                                        .site = site,
                                                        .is_system_inline = is_system_inline,
                                                        .is_interpreters = place.is_interpreters});
    }
    return context;
}

static uint32_t descend_marker(struct model *model, uint32_t context, enum marker marker)
{
    if (marker != MARKER_MPI_SYNC || !context)
        return context_child(model, context, catalog_marker(&model->catalog, marker));
    struct context call = model->contexts.items[context];
    return context_child(model, call.parent, catalog_sync_function(&model->catalog, call.function));
}

static bool is_named_frame(struct code_place place)
{
    return !place.module && place.address >= FIRST_NAMED_FRAME;
}

static uint32_t above_launch_stubs(const struct model *model, uint32_t context,
                                   const struct function *kernel)
{
    for (uint32_t at = context; at; at = model->contexts.items[at].parent)
        if (function_is_launch_stub(function_at(model, at), kernel))
            context = model->contexts.items[at].parent;
        else if (function_at(model, at)->group == GROUP_USER)
            break;
    return context;
}

static uint32_t descend_named_frame(struct model *model, uint32_t context, uint32_t site)
{
    uint32_t function = model->catalog.sites.items[site].function;
    if (function_is_device_work(model_function(model, function)))
        context = above_launch_stubs(model, context, model_function(model, function));
    if (!model->contexts.items[context].is_in_import &&
        python_starts_import(model_function(model, function)))
        context = context_child(model, context, imports_row(model));
    return context_like(model, &(struct context){.parent = context,
                                                 .function = function,
                                                 .site = model->selection.by_line ? site : 0});
}

/* For a stack that has just got its last frame, below the context `caller`. */
static void follow_python(struct model *model, struct resolved_stack *stack, uint32_t caller)
{
    const struct function *function = function_at(model, stack->context);
    if (function_is_python(function))
        python_trail_add_python(&stack->python, &model->catalog,
                                stack->caller.address - FIRST_NAMED_FRAME,
                                caller ? function_at(model, caller) : NULL);
    else if (model->contexts.items[stack->context].has_python)
        python_trail_add_other(&stack->python, function);
    stack->is_passed_over = !python_trail_ends_in_site(&stack->python, function);
    if (!stack->python.innermost) {
        stack->site = stack->user;
        return;
    }
    bool is_site = !stack->is_passed_over && stack->mpi_call == NO_FUNCTION;
    stack->site = is_site ? stack->caller : stack->site;
    bool is_at_last_line = is_named_frame(stack->site) &&
                           stack->site.address - FIRST_NAMED_FRAME == stack->python.innermost;
    stack->is_user_code = is_site || (is_at_last_line && function->module &&
                                      python_trail_is_interpreter(&stack->python, function));
}

static struct resolved_stack resolve_below(struct model *model, struct resolved_stack above,
                                           struct code_place place)
{
    struct catalog *catalog = &model->catalog;
    struct resolved_stack stack = above;
    stack.is_complete = stack.is_user_code = stack.has_launch_site = false;
    stack.groups_noted = stack.address_number = stack.code_point = 0;
    if (place.module &&
        (catalog->modules.items[place.module - 1]->identity.flags & MODULE_SAMPLER)) {
        stack.context = context_child(model, above.callees_parent,
                                      catalog_bracket_row(catalog, PRUN_NAME, GROUP_ETC));
        return stack;
    }
    stack.context = stack.callees_parent =
        place.module ? descend_frame(model, place, &above)
        : is_named_frame(place)
            ? descend_named_frame(model, above.callees_parent, place.address - FIRST_NAMED_FRAME)
            : descend_marker(model, above.callees_parent, place.address);
    stack.caller = place;
    const struct function *function = function_at(model, stack.context);
    if (stack.mpi_call == NO_FUNCTION && function->group == GROUP_USER &&
        (place.module || is_named_frame(place))) {
        /* Only the OpenMP wrappers call back into the code that called them. */
        stack.is_in_parallel_region |= above.context != above.callees_parent && above.user.module &&
                                       above.user.module == above.caller.module &&
                                       above.user.address == above.caller.address;
        stack.user = place;
        stack.is_user_code = true;
    }
    follow_python(model, &stack, above.callees_parent);
    if (function->group == GROUP_MPI_SYNC ||
        (is_mpi_entry(function) && stack.mpi_call == NO_FUNCTION))
        stack.mpi_call = model->contexts.items[stack.context].function;
    return stack;
}

uint32_t resolve_child(struct model *model, uint32_t above, struct code_place place)
{
    uint32_t *known = map_at(&model->resolved.numbers, above,
                             place.address + (2 * place.module + place.is_interpreters) *
                                                 UINT64_C(0xc2b2ae3d27d4eb4f));
    if (!*known) {
        *known = model->resolved.stacks.count;
        struct resolved_stack stack =
            resolve_below(model, model->resolved.stacks.items[above], place);
        *ARRAY_ADD(model->resolved.stacks) = stack;
    }
    return *known;
}

struct code_place code_place_of(struct model *model, const struct profile *profile,
                                const uint32_t *modules, const struct profile_node *frame)
{
    const struct named_frame *named = profile_named_frame(profile, frame);
    struct catalog *catalog = &model->catalog;
    if (frame->module)
        return (struct code_place){1 + modules[frame->module], frame->address,
                                   catalog->modules.items[modules[frame->module]]->group ==
                                           GROUP_PYTHON &&
                                       profile_has_python(profile)};
    if (!named)
        return (struct code_place){.address = frame->address};
    struct site site = {
        catalog_named_function(catalog, named->kind, named->name, named->file, named->first_line),
        *named->file ? named->file : NULL, named->line};
    return (struct code_place){.address =
                                   FIRST_NAMED_FRAME + (uint64_t)catalog_site_like(catalog, site)};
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
        struct code_place place = code_place_of(model, profile, modules, frame);
        known[path[depth]] = resolve_child(model, known[frame->parent], place);
    }
    return known[node];
}

void resolved_stacks_forget(struct model *model)
{
    model->resolved.stacks.count = 1;
    model->resolved.generation++;
    map_free(&model->resolved.numbers);
}

/* The same path without the functions that were inlined from system headers. */
static uint32_t without_system_inlines(struct model *model, uint32_t context)
{
    ARRAY(uint32_t) kept = {0};
    size_t below_outermost = 0;
    uint32_t result = context;
    for (uint32_t at = context; at; at = model->contexts.items[at].parent) {
        if (model->contexts.items[at].is_system_inline) {
            below_outermost = kept.count;
            result = model->contexts.items[at].parent;
        } else {
            *ARRAY_ADD(kept) = at;
        }
    }
    while (below_outermost--) {
        struct context wanted = model->contexts.items[kept.items[below_outermost]];
        wanted.parent = result;
        result = context_like(model, &wanted);
    }
    free(kept.items);
    return result;
}

static uint32_t rolled_up_python(struct model *model, uint32_t context)
{
    context_path path = python_charged_path(model, context);
    uint32_t charged = 0;
    ARRAY_EACH (step, path) {
        step->parent = charged;
        charged = step->is_system_inline ? charged : context_like(model, step);
    }
    free(path.items);
    return charged;
}

static uint32_t rolled_up(struct model *model, uint32_t context)
{
    if (model->contexts.items[context].has_python)
        return rolled_up_python(model, context);
    function_path path = {0};
    model_path_of(model, context, &path);
    size_t position = rollup_position(model->catalog.functions.items, path.items, path.count);
    for (size_t up = path.count - 1 - position; up; up--)
        context = model->contexts.items[context].parent;
    free(path.items);
    return without_system_inlines(model, context);
}

/* This time is not the host's code at work, so it keeps its own row whatever call it fell into. */
static bool keeps_own_row(const struct function *function)
{
    return function_is_device_work(function) ||
           (!function->module && (strcmp(function->name, WAITING_FOR_CORE_NAME) == 0 ||
                                  strcmp(function->name, PRUN_NAME) == 0));
}

static uint32_t find_charged(struct model *model, uint32_t context)
{
    uint32_t function = model->contexts.items[context].function, above = context;
    while (above && keeps_own_row(function_at(model, above)))
        above = model->contexts.items[above].parent;
    if (above == context)
        return rolled_up(model, context);
    return context_child(model, above ? rolled_up(model, above) : 0, function);
}

uint32_t context_charged(struct model *model, uint32_t context)
{
    if (context && !model->contexts.items[context].charged) {
        uint32_t charged = model->selection.keeps_leaves ? context : find_charged(model, context);
        model->contexts.items[context].charged = charged;
    }
    return model->contexts.items[context].charged;
}

const struct resolved_stack *resolved_stack_complete(struct model *model, uint32_t number)
{
    struct resolved_stack *stack = &model->resolved.stacks.items[number];
    if (stack->is_complete)
        return stack;
    context_charged(model, stack->context);
    struct code_place user = stack->site;
    stack->user_site = user.module ? catalog_site(&model->catalog, user.module - 1, user.address)
                       : is_named_frame(user) ? user.address - FIRST_NAMED_FRAME
                                              : 0;
    stack->is_complete = true;
    return stack;
}
