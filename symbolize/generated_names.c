#include "symbolize/generated_names.h"

#include <ctype.h>

#include "symbolize/demangle.h"

struct generated_name {
    char *name;
    char *file; /* or NULL */
    unsigned line;
};

/* Where the text up to `end` ends in the separator and a number; else NULL. */
static const char *number_at_end(const char *text, const char *end, char separator)
{
    const char *at = end;
    while (at > text && isdigit((unsigned char)at[-1]))
        at--;
    return at < end && at - 1 > text && at[-1] == separator ? at - 1 : NULL;
}

/* "JS:*solve /src/a.js:3:15", where the sign is the tier. The name may be empty. */
static bool read_v8(const char *text, struct generated_name *found)
{
    static const char *const tags[] = {"JS:", "LazyCompile:", "Function:", "Script:", "Eval:"};
    const char *name = NULL;
    TABLE_EACH (tag, tags)
        name = starts_with(text, *tag) ? text + strlen(*tag) : name;
    const char *column = name ? number_at_end(name, name + strlen(name), ':') : NULL;
    const char *line = column ? number_at_end(name, column, ':') : NULL;
    if (!line)
        return false;
    name += strspn(name, "~^+*'");
    /* Names such as "get size" have spaces, and so may paths. */
    const char *space = strstr(name, " /") ? strstr(name, " /") : strstr(name, " file://");
    space = space ? space : memrchr(name, ' ', line - name);
    if (!space || space > line)
        return false;
    const char *file = space + 1 + (starts_with(space, " file://") ? strlen("file://") : 0);
    *found = (struct generated_name){
        space > name ? xstrndup(name, space - name) : xstrdup("<anonymous>"),
        xstrndup(file, MAX(line - file, 0)), strtoul(line + 1, NULL, 10)};
    return true;
}

/* "py::solve:/src/a.py" */
static bool read_python(const char *text, struct generated_name *found)
{
    const char *name = starts_with(text, "py::") ? text + strlen("py::") : "";
    const char *colon = strchr(name, ':');
    if (colon && colon > name)
        *found = (struct generated_name){xstrndup(name, colon - name), xstrdup(colon + 1), 0};
    return found->name;
}

/* "julia_solve_1234", and "jfptr_solve_1235" for its wrapper. */
static bool read_julia(const char *text, struct generated_name *found)
{
    static const struct {
        const char *prefix;
        bool is_kept;
    } kinds[] = {{"julia_", false}, {"japi1_", false}, {"japi3_", false}, {"jfptr_", true},
                 {"jlcapi_", true}, {"jlplt_", true},  {"j_", true},      {"j1_", true}};
    TABLE_EACH (kind, kinds) {
        if (!starts_with(text, kind->prefix))
            continue;
        const char *name = text + strlen(kind->prefix);
        const char *serial = number_at_end(name, name + strlen(name), '_');
        name = kind->is_kept ? text : name;
        found->name = serial ? xstrndup(name, serial - name) : NULL;
    }
    return found->name;
}

/* Numba mangles like C++, and puts a serial number and its options into ABI tags. */
static bool read_mangled(const char *text, struct generated_name *found)
{
    const char *symbol = starts_with(text, "cfunc._Z") ? text + strlen("cfunc.") : text;
    if (!starts_with(symbol, "_Z") && !starts_with(symbol, "_R"))
        return false;
    AUTO_FREE char *name = demangle(symbol);
    for (char *tag, *end; (tag = strstr(name, "[abi:")) && (end = strchr(tag, ']'));)
        memmove(tag, end + 1, strlen(end + 1) + 1);
    found->name = concat(symbol == text ? "" : "cfunc::", name, NULL);
    return true;
}

static void tidy(struct named_frame *frame)
{
    static bool (*const readers[])(const char *, struct generated_name *) = {
        read_v8, read_python, read_julia, read_mangled};
    struct generated_name found = {0};
    for (size_t i = 0; i < COUNT_OF(readers) && !readers[i](frame->name, &found); i++)
        continue;
    if (found.name) {
        free(frame->name);
        frame->name = found.name;
    }
    if (found.file) {
        free(frame->file);
        frame->file = found.file;
        frame->first_line = found.line;
    }
}

void generated_names_tidy(struct profile *profile)
{
    ARRAY_EACH (frame, profile->named_frames)
        if (strcmp(frame->kind, FRAME_GENERATED) == 0)
            tidy(frame);
}
