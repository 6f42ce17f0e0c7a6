/* PerfFlowAspect's Python decorators. They are written in Python and call no library that could be
 * wrapped, so prun stands in for some methods of their class ChromeTracingAdvice:
 *
 * 1. The body of that class sets a variable of the environment. prun's setenv then adds an object
 *    to the body, whose __set_name__ Python calls once the class is whole.
 * 2. That call removes the object again, and replaces the methods.
 * 3. Each call of a decorated function asks such a method for a new function, and calls that.
 *    prun sets the new function's entry point to one that begins and ends a region.
 *
 * So no Python frame is added, and the program's functions and tracebacks stay as they are.
 * All but the first test in wrap_setenv() runs with the GIL. */
#include "base/table.h"
#include "sampler/python/interpreter.h"
#include "sampler/regions/adapters.h"
#include "sampler/regions/state.h"
#include "unwind/python/objects.h"

/* A region takes a level of C's stack where Python 3.12 and later would take none. */
enum { MOST_TIMED_LEVELS = 256, MOST_STEPS_TO_CLASS = 8 };

typedef struct python_object object;
typedef object *method_function(object *self, object *arguments, object *keywords);
typedef object *entry_point(object *function, object *const *arguments, size_t count,
                            object *keywords);

/* A PyMethodDef. */
struct method {
    const char *name;
    method_function *function;
    int flags;
    const char *documentation;
};

enum { TAKES_ARGUMENTS_AND_KEYWORDS = 3 };

/* clang-format off */
#define PYTHON_API(X) \
    X(Py_BuildValue, object *, const char *, ...) \
    X(Py_DecRef, void, object *) \
    X(PyCFunction_NewEx, object *, const struct method *, object *, object *) \
    X(PyErr_Clear, void, void) \
    X(PyEval_GetFrame, object *, void) \
    X(PyMapping_SetItemString, int, object *, const char *, object *) \
    X(PyObject_Call, object *, object *, object *, object *) \
    X(PyObject_CallFunction, object *, object *, const char *, ...) \
    X(PyObject_GetAttrString, object *, object *, const char *) \
    X(PyObject_SetAttrString, int, object *, const char *, object *) \
    X(PyTuple_GetItem, object *, object *, ssize_t) \
    X(PyUnicode_AsUTF8AndSize, const char *, object *, ssize_t *)
/* clang-format on */

#define DECLARE(name, result, ...) result (*name)(__VA_ARGS__);
static struct {
    PYTHON_API(DECLARE)
} api;

static const char WATCHER[] = "_prun_watcher";

static int (*original_setenv)(const char *, const char *, int);
static entry_point *pythons_entry_point;
static const struct python_layout *layout;

static void release(object **owned)
{
    api.Py_DecRef(*owned);
}

#define OWNED __attribute__((cleanup(release)))

/* NULL for NULL. The program is never shown an error of prun's own calls. */
static object *attribute(object *owner, const char *name)
{
    object *value = owner ? api.PyObject_GetAttrString(owner, name) : NULL;
    if (!value)
        api.PyErr_Clear();
    return value;
}

/* Its name is NULL unless `string` is a string, and lasts as long as that. */
static struct region_mark mark_of(object *string)
{
    ssize_t length = 0;
    const char *name = string ? api.PyUnicode_AsUTF8AndSize(string, &length) : NULL;
    if (!name)
        api.PyErr_Clear();
    return (struct region_mark){.api = API_PERFFLOW, .name = name, .length = name ? length : 0};
}

static bool is_too_deep(void)
{
    return this_thread && this_thread->regions && this_thread->regions->depth >= MOST_TIMED_LEVELS;
}

static object *call_in_region(object *function, object *const *arguments, size_t count,
                              object *keywords)
{
    OWNED object *name = attribute(function, "__qualname__");
    struct region_mark mark = mark_of(name);
    if (mark.name)
        region_begin(&mark);
    object *result = pythons_entry_point(function, arguments, count, keywords);
    if (mark.name)
        region_end(&mark);
    return result;
}

/* Its time stays in the region around it. */
static void count_only(object *function)
{
    OWNED object *name = attribute(function, "__qualname__");
    struct region_mark mark = mark_of(name);
    if (!mark.name)
        return;
    region_begin(&mark);
    region_end(&mark);
}

static uintptr_t word_in(const void *structure, uint32_t offset)
{
    return *(const uintptr_t *)((const char *)structure + offset);
}

/* NULL unless it is a function that is written in Python. */
static entry_point **entry_point_of(object *function)
{
    const void *type = (const void *)word_in(function, layout->object_type);
    if (strcmp((const char *)word_in(type, layout->type_name), "function") != 0)
        return NULL;
    return (entry_point **)((char *)function + word_in(type, layout->type_vectorcall_offset));
}

/* In each of these stand-ins, `self` is the method that it replaces. */
static object *advise_around(object *self, object *arguments, object *keywords)
{
    object *function = api.PyObject_Call(self, arguments, keywords);
    entry_point **entry = function ? entry_point_of(function) : NULL;
    if (!entry || *entry != pythons_entry_point)
        return function;
    if (is_too_deep())
        count_only(function);
    else
        *entry = call_in_region;
    return function;
}

static object *advise_one_side(object *self, object *arguments, object *keywords)
{
    atomic_fetch_or(&process.regions->troubles, REGIONS_ONE_SIDED_POINTCUT);
    return api.PyObject_Call(self, arguments, keywords);
}

/* Its arguments are the pointcut, a name and a category. */
static object *advise_event(object *self, object *arguments, object *keywords)
{
    const char *pointcut = mark_of(api.PyTuple_GetItem(arguments, 0)).name;
    struct region_mark mark = mark_of(api.PyTuple_GetItem(arguments, 1));
    if (pointcut && mark.name && strcmp(pointcut, "before") == 0)
        region_begin(&mark);
    object *result = api.PyObject_Call(self, arguments, keywords);
    if (pointcut && mark.name && strcmp(pointcut, "after") == 0)
        region_end(&mark);
    return result;
}

#define METHOD(name, function)                             \
    {                                                      \
        name, function, TAKES_ARGUMENTS_AND_KEYWORDS, NULL \
    }

static const struct method stand_ins[] = {
    METHOD("around", advise_around),        METHOD("around_async", advise_around),
    METHOD("before", advise_one_side),      METHOD("before_async", advise_one_side),
    METHOD("after", advise_one_side),       METHOD("after_async", advise_one_side),
    METHOD("async_event", advise_one_side), METHOD("sync_event", advise_event),
};

static void replace_method(object *class, const struct method *stand_in)
{
    OWNED object *original = attribute(class, stand_in->name);
    if (!original)
        return;
    entry_point **entry = entry_point_of(original);
    if (entry && !pythons_entry_point)
        pythons_entry_point = *entry;
    OWNED object *replacement = api.PyCFunction_NewEx(stand_in, original, NULL);
    if (!replacement || api.PyObject_SetAttrString(class, stand_in->name, replacement) != 0)
        api.PyErr_Clear();
}

/* The watcher's __set_name__, which gets the class first. */
static object *on_class_made(object *self, object *arguments, object *keywords)
{
    (void)self, (void)keywords;
    object *class = api.PyTuple_GetItem(arguments, 0);
    if (class && api.PyObject_SetAttrString(class, WATCHER, NULL) == 0)
        TABLE_EACH (stand_in, stand_ins)
            replace_method(class, stand_in);
    api.PyErr_Clear();
    return api.Py_BuildValue("");
}

static object *new_watcher(object *any)
{
    static const struct method set_name = METHOD("__set_name__", on_class_made);
    /* The program may have its own copy of PyType_Type, so that symbol is of no use. */
    OWNED object *its_class = attribute(any, "__class__");
    OWNED object *type = attribute(its_class, "__class__");
    OWNED object *class =
        type ? api.PyObject_CallFunction(type, "s(){sN}", WATCHER, set_name.name,
                                         api.PyCFunction_NewEx(&set_name, NULL, NULL))
             : NULL;
    return class ? api.PyObject_CallFunction(class, NULL) : NULL;
}

static void watch_class(object *frame, int callers_up)
{
    OWNED object *next = attribute(frame, callers_up ? "f_back" : "f_locals");
    if (next && callers_up) {
        watch_class(next, callers_up - 1);
        return;
    }
    OWNED object *watcher = new_watcher(next);
    if (!watcher || api.PyMapping_SetItemString(next, WATCHER, watcher) != 0)
        api.PyErr_Clear();
}

/* How many callers up the body of the class is; -1 if it is not running. This calls no Python. */
static int distance_to_class(void)
{
    struct python_reader reader;
    struct python_chain chain;
    if (!this_thread || !python_own_chain(this_thread, &reader, &chain))
        return -1;
    layout = reader.layout;
    for (int steps = 0, frames = 0; steps < MOST_STEPS_TO_CLASS; steps++) {
        struct python_step step = python_chain_next(&chain);
        if (step.kind == STEP_FRAME && python_code_is(&reader, step.code, "ChromeTracingAdvice",
                                                      "perfflowaspect/advice_chrome.py"))
            return frames;
        frames += step.kind == STEP_FRAME;
    }
    return -1;
}

static bool find_api(void)
{
    bool is_whole = true;
#define FIND(name, ...) is_whole &= (api.name = (__typeof__(api.name))python_symbol(#name)) != NULL;
    PYTHON_API(FIND)
    return is_whole;
}

/* The C runtime sets the same variable, and may do so without the GIL. */
static bool is_interpreters(uintptr_t caller)
{
    const struct code_range *range = code_map_find(&process.map, caller);
    return range && range == code_map_find(&process.map, process.python.evaluator_start);
}

static int wrap_setenv(const char *name, const char *value, int overwrites)
{
    if (name && strcmp(name, "PERFFLOW_INSTANCE_PATH") == 0 &&
        is_interpreters((uintptr_t)__builtin_return_address(0))) {
        int distance = distance_to_class();
        if (distance >= 0 && find_api())
            watch_class(api.PyEval_GetFrame(), distance);
    }
    return original_setenv(name, value, overwrites);
}

const struct wrapper perfflow_python_wrappers[] = {
    {"setenv", (void *)wrap_setenv, (void **)&original_setenv, WANTED_REGIONS, false},
    {0},
};
