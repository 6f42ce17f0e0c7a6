#include "reports/model/python_code.h"

#include <ctype.h>

#include "base/libraries.h"

#define FROZEN "<frozen "

bool catalog_has_python(const struct catalog *catalog)
{
    ARRAY_EACH (function, catalog->functions)
        if (function_is_python(function))
            return true;
    return false;
}

bool profile_has_python(const struct profile *profile)
{
    ARRAY_EACH (frame, profile->named_frames)
        if (strcmp(frame->kind, FRAME_PYTHON) == 0)
            return true;
    return false;
}

/* What follows the folder of installed packages; or NULL. */
static const char *path_among_packages(const char *file)
{
    static const char *const folders[] = {"/site-packages/", "/dist-packages/"};
    TABLE_EACH (folder, folders)
        if (strstr(file, *folder))
            return strstr(file, *folder) + strlen(*folder);
    return NULL;
}

/* What follows a folder such as lib/python3.11 or lib/python311.zip; or NULL. */
static const char *path_in_installation(const char *file)
{
    static const char *const folders[] = {"/lib/python3", "/lib64/python3"};
    TABLE_EACH (folder, folders) {
        const char *version = strstr(file, *folder);
        version = version ? version + strlen(*folder) : "";
        if (isdigit((unsigned char)version[*version == '.']) && strchr(version, '/'))
            return strchr(version, '/') + 1;
    }
    return NULL;
}

bool python_file_is_standard(const char *file)
{
    return file && (starts_with(file, FROZEN) ||
                    (path_in_installation(file) && !path_among_packages(file)));
}

bool python_is_programs(const struct function *function)
{
    if (!function_is_python(function) || function->group != GROUP_USER)
        return false;
    const char *path = function->file ? path_among_packages(function->file) : NULL;
    AUTO_FREE char *package = path ? xstrndup(path, strcspn(path, "/")) : NULL;
    /* NumPy before 1.25 makes a function of this file for each of its own. */
    return package ? !library_is(package, PYTHON_TOOL_PACKAGES)
                   : !function->file || strcmp(function->file, NUMPY_DISPATCHERS) != 0;
}

bool python_is_importlib(const struct function *function)
{
    return function_is_python(function) && function->file &&
           (starts_with(function->file, FROZEN "importlib.") ||
            starts_with(function->file, FROZEN "zipimport"));
}

bool python_starts_import(const struct function *function)
{
    return python_is_importlib(function) && strcmp(function->name, "_find_and_load") == 0;
}

bool python_is_module_body(const struct function *function)
{
    /* What exec() runs has that name too, but a file such as <string>. */
    return function_is_python(function) && strcmp(function->name, "<module>") == 0 &&
           function->file && (*function->file != '<' || starts_with(function->file, FROZEN));
}

static void cut_suffix(char *text, const char *suffix)
{
    size_t length = strlen(text);
    if (length > strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0)
        text[length - strlen(suffix)] = '\0';
}

char *python_module_name(const char *file)
{
    if (starts_with(file, FROZEN))
        return xstrndup(file + strlen(FROZEN), strcspn(file + strlen(FROZEN), ">"));
    const char *known = path_among_packages(file);
    known = known ? known : path_in_installation(file);
    AUTO_FREE char *path = xstrdup(known ? known : file);
    cut_suffix(path, ".py");
    cut_suffix(path, "/__init__");
    char *name = xstrdup(known ? path : file_name(path));
    for (char *at = name; (at = strchr(at, '/'));)
        *at = '.';
    return name;
}
