#include "reports/model/selection.h"

#include <fnmatch.h>

#include "symbolize/demangle.h"

bool selection_filters_time(const struct selection *selection)
{
    return selection->threads.count || selection->groups.count || selection->regions.count ||
           selection->functions.count;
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
    ARRAY_EACH (group, selection->groups)
        text = add_phrase(text, "group", *group);
    ARRAY_EACH (region, selection->regions)
        text = add_phrase(text, "inside region", *region);
    ARRAY_EACH (function, selection->functions)
        text = add_phrase(text, "under function", *function);
    return text;
}

bool name_matches(const word_list *patterns, const char *name)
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
