#include "reports/model/selection.h"

#include <ctype.h>
#include <fnmatch.h>
#include <math.h>

#include "symbolize/demangle.h"

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

/* Leaves `seconds` alone if there is no number. Returns what follows. */
static const char *read_seconds(const char *text, double *seconds)
{
    static const struct {
        const char *suffix;
        double seconds;
    } units[] = {{"ms", 1e-3}, {"min", 60}, {"m", 60}, {"s", 1}, {"h", 3600}};
    text = skip_blanks(text);
    if (!isdigit((unsigned char)text[*text == '.']))
        return text;
    char *end;
    *seconds = strtod(text, &end);
    text = skip_blanks(end);
    TABLE_EACH (unit, units)
        if (strncasecmp(text, unit->suffix, strlen(unit->suffix)) == 0) {
            *seconds *= unit->seconds;
            return skip_blanks(text + strlen(unit->suffix));
        }
    return text;
}

struct error *time_window_parse(const char *text, struct time_window *window)
{
    *window = (struct time_window){true, 0, INFINITY};
    const char *dash = read_seconds(text, &window->from);
    if (*dash != '-' || *read_seconds(dash + 1, &window->to) || !strpbrk(text, "0123456789"))
        return error_new("'%s' is not FROM-TO; give seconds since the start, as in 10-30 or 10-",
                         text);
    return window->from < window->to
               ? NULL
               : error_new("'%s' must end after it begins; give FROM-TO, as in 10-30", text);
}

bool selection_filters_threads(const struct selection *selection)
{
    return selection->threads.count || selection->thread_names.count;
}

bool selection_filters_stacks(const struct selection *selection)
{
    return selection_filters_threads(selection) || selection->groups.count ||
           selection->regions.count || selection->functions.count;
}

bool selection_filters_time(const struct selection *selection)
{
    return selection_filters_stacks(selection) || selection->window.is_set;
}

static char *add_phrase(char *text, const char *kind, const char *value)
{
    return reconcat(text, text, *text ? "; " : "", kind, " ", value, NULL);
}

char *selection_text(const struct selection *selection)
{
    char *text = xstrdup("");
    AUTO_FREE char *ranks = rank_set_text(&selection->ranks, SIZE_MAX);
    AUTO_FREE char *threads = rank_set_text(&selection->threads, SIZE_MAX);
    text = *ranks ? add_phrase(text, "ranks", ranks) : text;
    text = *threads ? add_phrase(text, "threads", threads) : text;
    ARRAY_EACH (name, selection->thread_names)
        text = add_phrase(text, "threads", *name);
    if (selection->window.is_set) {
        AUTO_FREE char *edges =
            formatted("%.3f to %.3f", selection->window.from, selection->window.to);
        text = add_phrase(text, "seconds", edges);
    }
    ARRAY_EACH (group, selection->groups)
        text = add_phrase(text, "group", *group);
    ARRAY_EACH (region, selection->regions)
        text = add_phrase(text, "inside region", *region);
    ARRAY_EACH (function, selection->functions)
        text = add_phrase(text, "under function", *function);
    return text;
}

static bool one_name_matches(const word_list *patterns, const char *name)
{
    AUTO_FREE char *brief = shorten_name(name);
    const char *colon = strrchr(brief, ':');
    const char *const forms[] = {name, brief, colon && colon[1] ? colon + 1 : brief};
    ARRAY_EACH (pattern, *patterns)
        TABLE_EACH (form, forms)
            if (strcasecmp(*pattern, *form) == 0 || fnmatch(*pattern, *form, FNM_CASEFOLD) == 0)
                return true;
    return false;
}

static bool any_part_matches(const word_list *patterns, const char *names, const char *separator)
{
    for (const char *part = names; part;) {
        const char *end = strstr(part, separator);
        AUTO_FREE char *name = xstrndup(part, end ? (size_t)(end - part) : SIZE_MAX);
        if (one_name_matches(patterns, name))
            return true;
        part = end ? end + strlen(separator) : NULL;
    }
    return false;
}

bool name_matches(const word_list *patterns, const char *name)
{
    /* Code that the linker shares between functions has all their names. */
    return patterns->count && (one_name_matches(patterns, name) ||
                               (strstr(name, " = ") && any_part_matches(patterns, name, " = ")));
}

bool function_matches(const word_list *patterns, const struct function *function)
{
    return patterns->count && (name_matches(patterns, function->name) ||
                               any_part_matches(patterns, function->aliases, "\n"));
}
