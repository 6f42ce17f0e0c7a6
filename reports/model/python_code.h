/* What a Python function's name and file say about it. */
#pragma once

#include "reports/model/catalog.h"

#define IMPORTS_NAME "[imports]"
#define INTERPRETER_NAME "[interpreter]"

/* Whether it is the row in square brackets with this name. */
static inline bool function_is_row(const struct function *function, const char *name)
{
    return !function->module && strcmp(function->name, name) == 0;
}

bool catalog_has_python(const struct catalog *catalog);
bool profile_has_python(const struct profile *profile);

/* `file` may be NULL. */
bool python_file_is_standard(const char *file);
/* Whether it is Python of the program's own: USER, and of no package that it only computes with,
 * such as NumPy. */
bool python_is_programs(const struct function *function);

bool python_is_importlib(const struct function *function);
/* The function through which importlib loads each module. */
bool python_starts_import(const struct function *function);
bool python_is_module_body(const struct function *function);

/* Such as "scipy.linalg". Outside the folders of installed packages it has only its last part. The
 * caller frees it. */
char *python_module_name(const char *file);
