#include "shm/injection.h"

#include <alloca.h>

#include "base/table.h"
#include "shm/layout.h"

/* Comes first, and its value is the number of hidden entries behind it: one digit. */
#define HIDDEN_PREFIX "PRUN_HIDDEN="

enum { VARIABLE_COUNT = 5, SLACK_PER_VARIABLE = 128 };

/* A variable that holds a list, and what prun needs in it. */
struct variable {
    const char *name;
    const char *separators;
    const char *drop;   /* items whose file name starts so are left out; or NULL */
    const char *unless; /* an item that starts so makes the wanted one needless; or NULL */
    const char *folder; /* the wanted item is this and... */
    const char *item;   /* ...this; NULL if none is wanted */
    const char *guard;  /* another file in that folder, which goes right before it; or NULL */
};

static void describe(const struct injection *injection, struct variable *variables)
{
    const char *folder = injection->library_folder;
    bool is_wanted = injection->route != ROUTE_NONE;
    bool preload = is_wanted && injection->preload, audit = is_wanted && !preload;
    const struct variable rows[VARIABLE_COUNT] = {
        {SESSION_VARIABLE, "", is_wanted ? "" : NULL, NULL, "",
         is_wanted ? injection->session : NULL, NULL},
        {"LD_AUDIT", ":", "libprun-", NULL, folder, audit ? SAMPLER_LIBRARY : NULL,
         audit && injection->route == ROUTE_GUARDED ? GUARD_LIBRARY : NULL},
        {"LD_PRELOAD", ": ", PRELOAD_LIBRARY, NULL, folder, preload ? PRELOAD_LIBRARY : NULL, NULL},
        {"GLIBC_TUNABLES", ":", NULL, "glibc.rtld.optional_static_tls=", "",
         is_wanted ? "glibc.rtld.optional_static_tls=3072" : NULL, NULL},
        /* AddressSanitizer otherwise refuses to start behind any preloaded library. */
        {"ASAN_OPTIONS", ": ", NULL, "verify_asan_link_order=", "",
         preload ? "verify_asan_link_order=0" : NULL, NULL},
    };
    memcpy(variables, rows, sizeof rows);
}

static size_t count_entries(char *const *environment)
{
    size_t count = 0;
    while (environment && environment[count])
        count++;
    return count;
}

static char *const *find_entry(char *const *environment, const char *name)
{
    for (; environment && *environment; environment++)
        if (starts_with(*environment, name) && (*environment)[strlen(name)] == '=')
            return environment;
    return NULL;
}

const char *environment_value(char *const *environment, const char *name)
{
    char *const *entry = find_entry(environment, name);
    return entry ? *entry + strlen(name) + 1 : NULL;
}

static size_t pointer_count(char *const *environment)
{
    return 1 + VARIABLE_COUNT + count_entries(environment) + 1;
}

static size_t text_space(const struct variable *variables, char *const *environment)
{
    size_t size = 0;
    for (const struct variable *variable = variables; variable < variables + VARIABLE_COUNT;
         variable++) {
        const char *value = environment_value(environment, variable->name);
        size += SLACK_PER_VARIABLE + 2 * strlen(variable->folder) + (value ? strlen(value) : 0) +
                (variable->item ? strlen(variable->item) : 0);
    }
    return size;
}

size_t injection_space(const struct injection *injection, char *const *environment)
{
    struct variable variables[VARIABLE_COUNT];
    describe(injection, variables);
    return pointer_count(environment) * sizeof(char *) + text_space(variables, environment);
}

/* Writes "NAME=VALUE" at `out`, and returns whether the value differs from `old`. */
static bool rewrite(const struct variable *variable, const char *old, char *out)
{
    char *start = stpcpy(stpcpy(out, variable->name), "="), *end = start;
    bool satisfied = !variable->item, changed = false;
    for (size_t length; *old; old += length + (old[length] != '\0')) {
        length = strcspn(old, variable->separators);
        char *item = end > start ? stpcpy(end, ":") : end;
        *(char *)mempcpy(item, old, length) = '\0';
        bool wanted = variable->item && !variable->guard && starts_with(item, variable->folder) &&
                      strcmp(item + strlen(variable->folder), variable->item) == 0;
        satisfied |= wanted || (variable->unless && starts_with(item, variable->unless));
        if (!wanted && variable->drop && starts_with(file_name(item), variable->drop))
            changed = true;
        else
            end = item + length;
    }
    *end = '\0';
    const char *added[] = {variable->guard, variable->item};
    TABLE_EACH (item, added)
        if (!satisfied && *item)
            end = stpcpy(stpcpy(end > start ? stpcpy(end, ":") : end, variable->folder), *item);
    return changed || !satisfied;
}

bool injection_changes(const struct injection *injection, char *const *environment)
{
    struct variable variables[VARIABLE_COUNT];
    describe(injection, variables);
    char *text = alloca(text_space(variables, environment));
    TABLE_EACH (variable, variables) {
        const char *value = environment_value(environment, variable->name);
        if (rewrite(variable, value ? value : "", text))
            return true;
    }
    return false;
}

static bool is_empty(const struct variable *variable, const char *text)
{
    return !text[strlen(variable->name) + strlen("=")];
}

static void remove_entry(char **entry)
{
    for (; *entry; entry++)
        entry[0] = entry[1];
}

void injection_remove(char **environment)
{
    struct variable variables[VARIABLE_COUNT];
    describe(&(struct injection){.library_folder = "", .route = ROUTE_NONE}, variables);
    char *text = alloca(text_space(variables, environment));
    TABLE_EACH (variable, variables) {
        char **entry = (char **)find_entry(environment, variable->name);
        if (!entry || !rewrite(variable, environment_value(entry, variable->name), text))
            continue;
        if (is_empty(variable, text))
            remove_entry(entry);
        else
            stpcpy(*entry, text);
    }
}

char **injection_apply(const struct injection *injection, char *const *environment, void *space)
{
    struct variable variables[VARIABLE_COUNT];
    describe(injection, variables);
    size_t count = count_entries(environment);
    char **given = (char **)space + 1 + VARIABLE_COUNT, **first = given;
    char *text = (char *)((char **)space + pointer_count(environment));
    for (size_t i = 0; i < count; i++)
        given[i] = environment[i];
    given[count] = NULL;

    TABLE_EACH (variable, variables) {
        char **entry = (char **)find_entry(given, variable->name);
        if (!rewrite(variable, entry ? environment_value(entry, variable->name) : "", text))
            continue;
        if (entry && is_empty(variable, text))
            remove_entry(entry);
        else
            *(entry ? entry : --first) = text;
        text += strlen(text) + 1;
    }
    if (injection->hide && first < given) {
        const char digit[] = {(char)('0' + (given - first)), '\0'};
        stpcpy(stpcpy(text, HIDDEN_PREFIX), digit);
        *--first = text;
    }
    return first;
}

char **injection_skip_hidden(char **environment)
{
    if (!environment || !*environment || !starts_with(*environment, HIDDEN_PREFIX))
        return environment;
    size_t hidden = 1 + (size_t)((*environment)[strlen(HIDDEN_PREFIX)] - '0');
    return hidden <= count_entries(environment) ? environment + hidden : environment;
}
