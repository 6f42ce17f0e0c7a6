#include "reports/merge/selection_check.h"

#include "base/text.h"
#include "symbolize/demangle.h"

typedef ARRAY(const char *) name_list;

static struct error *check_patterns(const char *kind, const word_list *patterns, name_list names,
                                    const char *hint)
{
    struct error *error = NULL;
    ARRAY_EACH (pattern, *patterns) {
        bool is_known = false;
        ARRAY_EACH (name, names)
            is_known = is_known || name_matches(&(word_list){pattern, 1, 1}, *name);
        if (is_known || error)
            continue;
        struct spelling spelling = {.typed = *pattern};
        ARRAY_EACH (name, names) {
            AUTO_FREE char *brief = shorten_name(*name);
            spelling_offer(&spelling, brief);
        }
        AUTO_FREE char *best = spelling.best;
        error = best ? error_new("this run has no %s '%s'; did you mean %s?", kind, *pattern, best)
                     : error_new("this run has no %s '%s'; %s", kind, *pattern, hint);
    }
    free(names.items);
    return error;
}

static struct error *check_event(const struct overview *overview, const char *name)
{
    int index = overview_find_event(overview, name);
    if (index >= 0 && !overview->events.items[index].counting_ranks)
        return error_new("%s was not counted: %s", name, overview->events.items[index].reason);
    if (!name || index >= 0)
        return NULL;
    AUTO_FREE char *names = xstrdup("");
    ARRAY_EACH (event, overview->events)
        names = reconcat(names, names, " ", event->name, NULL);
    return error_new("this run has no event '%s'; %s%s", name,
                     *names ? "it has:" : "record one with prun -E", names);
}

struct error *selection_check(const struct model *model)
{
    const struct selection *selection = &model->selection;
    name_list groups = {0}, regions = {0}, functions = {0};
    ARRAY_EACH (name, model->catalog.groups->names)
        *ARRAY_ADD(groups) = *name;
    ARRAY_EACH (region, model->regions.nodes)
        if (region != model->regions.nodes.items && region->kind != REGION_CALL) {
            *ARRAY_ADD(regions) = region->name;
            *ARRAY_ADD(regions) = model_function(model, region->function)->name;
        }
    ARRAY_EACH (function, model->catalog.functions)
        *ARRAY_ADD(functions) = function->name;
    bool has_thread = !selection->threads.count;
    for (size_t number = 0; number < model->threads.rows.count; number++)
        has_thread |= model->threads.rows.items[number].lifetime > 0 &&
                      rank_set_contains(&selection->threads, number);
    struct error *errors[] = {
        check_patterns("group", &selection->groups, groups, "--list-groups shows them"),
        check_patterns("region", &selection->regions, regions, "-O runtime-report shows them"),
        check_patterns("function", &selection->functions, functions, "* matches any text"),
        check_event(&model->overview, selection->event),
        has_thread ? NULL : error_new("--threads names none of this run's; -O threads shows them")};
    struct error *first = NULL;
    TABLE_EACH (error, errors)
        if (first)
            free(*error);
        else
            first = *error;
    return first;
}
