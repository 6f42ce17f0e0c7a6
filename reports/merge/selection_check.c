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

static struct error *unknown_metric(const struct overview *overview, const char *name)
{
    AUTO_FREE char *names = xstrdup("");
    ARRAY_EACH (measure, overview->measures)
        if (!measure->is_scalar)
            names = reconcat(names, names, " ", measure->name, NULL);
    for (int group = 0; group < CALL_GROUP_COUNT; group++) {
        const char *prefix = call_group_name(group);
        if (!overview_has_group(overview, group) && strncasecmp(name, prefix, strlen(prefix)) == 0)
            return error_new("this run has no metric '%s'; to count those calls, run prun -g %s",
                             name, prefix);
        if (overview->window.is_set && strncasecmp(name, prefix, strlen(prefix)) == 0)
            return error_new("the counts of -g have no time axis, so '%s' cannot be had in a "
                             "window; leave out --window",
                             name);
    }
    if (strcasecmp(name, WAITING_MEASURE) == 0)
        return error_new("this run has no metric '%s': no wait of another thread than the main one "
                         "was recorded",
                         name);
    return error_new("this run has no metric or event '%s'; it has%s, and prun -E records events",
                     name, names);
}

static struct error *check_metric(const struct model *model)
{
    const struct overview *overview = &model->overview;
    const char *name = model->selection.metric;
    if (!name)
        return NULL;
    int event = overview_find_event(overview, name);
    if (event >= 0 && !overview->events.items[event].counting_ranks)
        return error_new("%s was not counted: %s", name, overview->events.items[event].reason);
    const struct measure *measure = measures_find(&overview->measures, name);
    if (!measure)
        return unknown_metric(overview, name);
    if (measure->is_scalar)
        return error_new("%s has one value for each rank, and none for a function; -O metrics "
                         "shows it",
                         measure->name);
    if (measure->is_of_whole_run && model->selection.regions.count)
        return error_new("the counts of -g do not tell their region, so '%s' cannot be had with "
                         "--region; -O runtime-report has each region's calls",
                         measure->name);
    return NULL;
}

static struct error *check_threads(const struct model *model)
{
    if (!selection_filters_threads(&model->selection) || model->threads.has_selected)
        return NULL;
    name_list names = {0};
    *ARRAY_ADD(names) = "main";
    *ARRAY_ADD(names) = "all";
    ARRAY_EACH (row, model->threads.rows)
        if (row->name)
            *ARRAY_ADD(names) = row->name;
    struct error *error = check_patterns("thread or process", &model->selection.thread_names, names,
                                         "-O threads shows them");
    return error ? error : error_new("--threads names none of this run's; -O threads shows them");
}

static void add_names(name_list *names, word_list *aliases, const struct function *function)
{
    *ARRAY_ADD(*names) = function->name;
    if (!function->aliases)
        return;
    char *rest = *ARRAY_ADD(*aliases) = xstrdup(function->aliases);
    while (rest)
        *ARRAY_ADD(*names) = strsep(&rest, "\n");
}

struct error *selection_check(const struct model *model)
{
    const struct selection *selection = &model->selection;
    word_list aliases = {0};
    name_list groups = {0}, regions = {0}, functions = {0};
    ARRAY_EACH (name, model->catalog.groups->names)
        *ARRAY_ADD(groups) = *name;
    ARRAY_EACH (region, model->regions.nodes)
        if (region != model->regions.nodes.items && region->kind != REGION_CALL) {
            *ARRAY_ADD(regions) = region->name;
            *ARRAY_ADD(regions) = model_function(model, region->function)->name;
        }
    ARRAY_EACH (function, model->catalog.functions)
        if (selection->functions.count)
            add_names(&functions, &aliases, function);
    struct error *errors[] = {
        check_patterns("group", &selection->groups, groups, "--list-groups shows them"),
        check_patterns("region", &selection->regions, regions, "-O runtime-report shows them"),
        check_patterns("function", &selection->functions, functions, "* matches any text"),
        check_metric(model), check_threads(model)};
    word_list_free(&aliases);
    struct error *first = NULL;
    TABLE_EACH (error, errors)
        if (first)
            free(*error);
        else
            first = *error;
    return first;
}
