#include "launcher/cli/region_options.h"

#include <ctype.h>

#include "base/text.h"
#include "launcher/cli/options.h"
#include "shm/layout.h"

struct unit {
    const char *name;
    double factor;
};

/* A number from 0 to 1e18 after its unit, which ends a list with a NULL name; or -1. */
static double quantity(char *text, const struct unit *unit)
{
    char *rest = text;
    double number = isdigit((unsigned char)*(text = text_trim(text))) || *text == '.'
                        ? strtod(text, &rest)
                        : -1;
    while (number >= 0 && unit->name && strcasecmp(text_trim(rest), unit->name) != 0)
        unit++;
    return number >= 0 && unit->name && number * unit->factor <= 1e18 ? number * unit->factor : -1;
}

struct error *set_trace_limit(void *options, const char *value)
{
    static const struct unit units[] = {
        {"", 1},     {"B", 1},         {"K", 1e3}, {"KB", 1e3}, {"KiB", 1 << 10}, {"M", 1e6},
        {"MB", 1e6}, {"MiB", 1 << 20}, {"G", 1e9}, {"GB", 1e9}, {"GiB", 1 << 30}, {0}};
    AUTO_FREE char *copy = xstrdup(value);
    double bytes = quantity(copy, units);
    if (bytes < LEAST_TRACE_LIMIT)
        return error_new("'%s' is no size from 4KB up; write it like 500KB, 20MB or 1.5GB", value);
    ((struct options *)options)->trace_limit = (uint64_t)bytes;
    return NULL;
}

struct error *set_time_window(void *options, const char *value)
{
    static const struct unit units[] = {{"", 1e9},     {"s", 1e9},    {"ms", 1e6}, {"m", 60e9},
                                        {"min", 60e9}, {"h", 3600e9}, {0}};
    AUTO_FREE char *copy = xstrdup(value);
    char *rest = copy, *first = text_trim(strsep(&rest, "-:"));
    double from = *first ? quantity(first, units) : 0;
    double until = !rest ? -1 : *text_trim(rest) ? quantity(rest, units) : 1e18;
    if (from < 0 || until < from + 1)
        return error_new("'%s' is no stretch of time; write it like 10-20, 90s-2min or 30-", value);
    ((struct options *)options)->window.from_ns = (int64_t)from;
    ((struct options *)options)->window.until_ns = (int64_t)until;
    return NULL;
}

/* Takes the name as a report shows it, too. */
static const char *without_decoration(const char *name)
{
    size_t digits = name[0] == '#' ? strspn(name + 1, "0123456789") : 0;
    return starts_with(name, "[R]")            ? name + 3
           : digits && name[1 + digits] == '.' ? name + 2 + digits
                                               : name;
}

struct error *set_region_window(void *options, const char *value)
{
    AUTO_FREE char *copy = xstrdup(value);
    char *at = strrchr(copy, '@');
    long long first = 1, last = INT64_MAX;
    if (at && !at[1 + strspn(at + 1, "0123456789- ")]) {
        char *rest = at + 1;
        *at = '\0';
        bool is_good = text_to_number(strsep(&rest, "-"), 1, INT64_MAX, &first);
        last = rest ? last : first;
        if (!is_good ||
            (rest && *text_trim(rest) && !text_to_number(rest, first, INT64_MAX, &last)))
            return error_new("'%s' names no entries; they count from 1, as in step@5 or step@5-8",
                             value);
    }
    struct window_request *window = &((struct options *)options)->window;
    window->region = xstrdup(without_decoration(text_trim(copy)));
    window->first_entry = first;
    window->last_entry = last;
    return *window->region ? NULL : error_new("name a region, as in step or step@5");
}

struct error *add_forward_targets(void *options, const char *value)
{
    AUTO_FREE char *copy = xstrdup(value);
    for (char *rest = copy; rest;) {
        const char *name = text_trim(strsep(&rest, ","));
        enum region_api api = strcasecmp(name, "nvtx") == 0 ? API_NVTX : API_ITT;
        if (strcasecmp(name, region_api_name(api)) == 0)
            ((struct options *)options)->forward_targets |= 1U << api;
        else if (*name || !*copy)
            return error_new("cannot forward to '%s'; choose from nvtx and itt", name);
    }
    return NULL;
}

struct error *add_forward_names(void *options, const char *value)
{
    char **list = &((struct options *)options)->forward_names;
    AUTO_FREE char *copy = xstrdup(value);
    for (char *rest = copy; rest;) {
        const char *name = without_decoration(text_trim(strsep(&rest, ",\n")));
        if (*name)
            *list = reconcat(*list, *list ? *list : "", name, "\n", NULL);
    }
    if (*list && strlen(*list) >= FORWARD_NAMES_BYTES)
        return error_new("the names take over %d bytes; use patterns, as in 'solve*'",
                         FORWARD_NAMES_BYTES);
    return *list ? NULL : error_new("name a region");
}
