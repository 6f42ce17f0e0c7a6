#include "reports/model/python_rollup.h"

#include "base/libraries.h"
#include "reports/model/python_code.h"
#include "reports/model/rollup.h"

/* On the way from the root. */
struct descent {
    bool is_below_python;
    bool is_in_helper;
    bool follows_shown_code; /* the last frame was native, and is shown */
};

static const struct function *function_of(const struct model *model, const struct context *context)
{
    return model_function(model, context->function);
}

static bool is_mpi_call(const struct function *function)
{
    return function_is_mpi(function) || function_is_mpi_io(function);
}

static bool is_interpreters(const struct function *function)
{
    return function->group == GROUP_PYTHON && function->module && !function->kind;
}

/* The script did not ask for these, and cannot tell why the interpreter or NumPy calls them. */
static bool is_helper(const struct function *function)
{
    return function->group == GROUP_HEAP || function->group == GROUP_STRING ||
           (function->group == GROUP_ETC && function->module &&
            library_is(function->module, LOADERS));
}

static bool shows_native(struct descent *descent, const struct function *function)
{
    bool is_nameless = function->module ? function_is_nameless(function)
                                        : function->group == GROUP_USER; /* generated code */
    if (function->group == GROUP_USER)
        descent->is_in_helper = false;
    descent->is_in_helper |= is_helper(function) && !descent->follows_shown_code;
    return !descent->is_in_helper && function->group != GROUP_NUMPY &&
           !(is_nameless && (function->group == GROUP_USER || function->group == GROUP_ETC));
}

static bool shows(struct descent *descent, const struct context *context,
                  const struct function *function)
{
    if (function_is_python(function) || is_interpreters(function)) {
        *descent = (struct descent){.is_below_python = true};
        return function->kind && !(context->is_in_import && python_is_importlib(function));
    }
    /* mpi4py starts MPI as it is imported. */
    if (context->is_in_import)
        return is_mpi_call(function) || function_is_row(function, IMPORTS_NAME);
    bool is_shown = !descent->is_below_python || shows_native(descent, function);
    descent->follows_shown_code = is_shown;
    return is_shown;
}

static context_path whole_path(const struct model *model, uint32_t context)
{
    context_path path = {0};
    for (uint32_t at = context; at; at = model->contexts.items[at].parent)
        ARRAY_ADD(path)->function = 0;
    for (uint32_t at = context, position = path.count; position;
         at = model->contexts.items[at].parent)
        path.items[--position] = model->contexts.items[at];
    return path;
}

/* The interpreter starts and ends with no Python function above to be charged. */
static void name_bare_interpreter(struct model *model, context_path path)
{
    struct context *last = NULL;
    ARRAY_EACH (context, path) {
        if (function_is_python(function_of(model, context)))
            return;
        last = context->is_interpreters ? context : last;
    }
    if (last)
        *last = (struct context){
            .function = catalog_bracket_row(&model->catalog, INTERPRETER_NAME, GROUP_PYTHON)};
}

context_path python_shown_path(struct model *model, uint32_t context)
{
    context_path path = whole_path(model, context);
    name_bare_interpreter(model, path);
    struct descent descent = {0};
    size_t kept = 0;
    ARRAY_EACH (each, path) {
        const struct function *function = function_of(model, each);
        bool is_stand_in = function_is_row(function, INTERPRETER_NAME);
        if (is_stand_in)
            descent = (struct descent){.is_below_python = true};
        if (is_stand_in || shows(&descent, each, function))
            path.items[kept++] = *each;
    }
    path.count = kept;
    return path;
}

/* A call of a group keeps its row also where the standard library made it. */
static size_t past_standard_library(const struct model *model, context_path path, size_t position)
{
    size_t next = position;
    while (next < path.count && function_of(model, &path.items[next])->group == GROUP_PYTHON)
        next++;
    return next < path.count && function_of(model, &path.items[next])->module ? next : position;
}

static size_t charged_position(const struct model *model, context_path path)
{
    AUTO_FREE uint32_t *functions = xcalloc(path.count + 1, sizeof *functions);
    for (size_t i = 0; i < path.count; i++)
        functions[i] = path.items[i].function;
    size_t position = rollup_position(model->catalog.functions.items, functions, path.count);
    if (is_mpi_call(model_function(model, functions[position])))
        return position;
    return path.items[path.count - 1].is_in_import ? path.count - 1
                                                   : past_standard_library(model, path, position);
}

/* NumPy is entered through a few dispatchers, so only its innermost name says what it does. 0 if
 * no such name comes below the last of the program's own functions. */
static uint32_t array_kernel(const struct model *model, uint32_t context)
{
    for (; context; context = model->contexts.items[context].parent) {
        const struct function *function = function_of(model, &model->contexts.items[context]);
        if (function->kind || (function->group == GROUP_USER && !function_is_nameless(function)))
            break;
        if (function->group == GROUP_NUMPY)
            return function_is_nameless(function) ? 0 : context;
    }
    return 0;
}

static uint32_t caller_of_lock(const struct model *model, uint32_t marker)
{
    const struct context *contexts = model->contexts.items;
    uint32_t at = contexts[marker].parent;
    while (contexts[contexts[at].parent].has_python &&
           (function_of(model, &contexts[at])->group == GROUP_PTHREAD ||
            function_of(model, &contexts[at])->group == GROUP_ETC))
        at = contexts[at].parent;
    return at;
}

context_path python_charged_path(struct model *model, uint32_t context)
{
    const struct context *last = &model->contexts.items[context];
    bool waits_for_gil = function_is_row(function_of(model, last), WAITING_FOR_GIL_NAME);
    context_path path =
        python_shown_path(model, waits_for_gil ? caller_of_lock(model, context) : context);
    if (!path.count) {
        *ARRAY_ADD(path) = *last;
        return path;
    }
    path.count = 1 + charged_position(model, path);
    bool ends_in_user = function_of(model, &path.items[path.count - 1])->group == GROUP_USER;
    uint32_t further = waits_for_gil                         ? context
                       : ends_in_user && !last->is_in_import ? array_kernel(model, context)
                                                             : 0;
    if (further)
        *ARRAY_ADD(path) = model->contexts.items[further];
    return path;
}
