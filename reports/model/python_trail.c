#include "reports/model/python_trail.h"

#include "base/libraries.h"

void python_trail_add_python(struct python_trail *trail, struct catalog *catalog, uint32_t site,
                             const struct function *caller)
{
    uint32_t number = catalog->sites.items[site].function;
    const struct function *function = &catalog->functions.items[number];
    if (!trail->innermost && caller)
        trail->evaluator = caller->module;
    trail->innermost = site;
    trail->is_native = false;
    if (trail->is_importing) {
        if (python_is_module_body(function))
            trail->module = catalog_site_like(catalog, (struct site){number, function->file, 0});
        return;
    }
    trail->is_importing = python_starts_import(function);
    bool is_own = python_is_programs(function);
    if (is_own || !trail->line || (!trail->has_own_line && !trail->is_importing))
        trail->line = site;
    trail->has_own_line |= is_own;
}

bool python_trail_is_interpreter(const struct python_trail *trail, const struct function *function)
{
    if (!function->module)
        return false;
    /* Where it is linked into a program, its frames have that module's name. */
    if (function->module == trail->evaluator)
        return function->group == GROUP_PYTHON || function_is_nameless(function);
    return function->group == GROUP_PYTHON && library_is(function->module, PYTHONS);
}

void python_trail_add_other(struct python_trail *trail, const struct function *function)
{
    unsigned group = function->group;
    bool is_runtime = group == GROUP_ETC || group == GROUP_HEAP || group == GROUP_STRING ||
                      group == GROUP_PTHREAD;
    if (!python_trail_is_interpreter(trail, function))
        trail->is_native |= !is_runtime;
    else if (!trail->innermost)
        trail->is_native = false;
}

/* Cython, f2py, SWIG and pybind11 write these, so their lines say nothing to their user. */
static bool is_binding(const struct function *function)
{
    static const char *const prefixes[] = {"__pyx_", "f2py_", "f2pywrap", "fortran_call", "_wrap_"};
    TABLE_EACH (prefix, prefixes)
        if (starts_with(function->name, *prefix))
            return true;
    return strstr(function->name, "pybind11::") || strstr(function->name, "nanobind::");
}

bool python_trail_ends_in_site(const struct python_trail *trail, const struct function *function)
{
    if (function_is_python(function))
        return trail->line == trail->innermost && !trail->is_importing;
    return !trail->innermost || (function->group == GROUP_USER && function->file &&
                                 !trail->is_importing && !is_binding(function));
}
