#include "reports/cli/unheeded.h"

/* What is written, and which options it acts on. */
struct task {
    char *name;
    unsigned heeds;
};

static struct task comparing(const struct request *request, const struct comparison *comparison)
{
    const struct report_settings *settings = &request->settings;
    bool scales = request->comparison.scaling != SCALING_NONE, shows_view = false;
    unsigned heeds = request->format->comparison_heeds | HEEDS_RULES | HEEDS_COMMON, of_views = 0;
    ARRAY_EACH (view, settings->views)
        if (settings->names_views && comparison_has_view(comparison, *view)) {
            shows_view = true;
            of_views |= (*view)->heeds;
        }
    /* JSON, the page, a trend and the verdict have the functions, whatever the views. */
    bool shows_only_views = shows_view && !(request->format->needs & NEEDS_TIME) &&
                            !request->comparison.has_threshold && !comparison->trend.points.count;
    if (shows_only_views)
        heeds &= of_views | ~HEEDS_TREE;
    if (shows_view || scales)
        heeds &= ~HEEDS_BRIEF;
    if (scales)
        heeds &= ~(HEEDS_MEASURE | HEEDS_THREADS);
    return (struct task){
        formatted("%s as %s", scales ? "scaling" : "a comparison", request->format->name), heeds};
}

static void warn_of_views(word_list *warnings, const struct request *request,
                          const struct comparison *comparison)
{
    const struct report_settings *settings = &request->settings;
    ARRAY_EACH (view, settings->views) {
        bool is_surplus = view > settings->views.items &&
                          request->format->write_comparison == write_csv_comparison;
        if (comparison_has_view(comparison, *view) && !is_surplus)
            continue;
        *ARRAY_ADD(*warnings) = formatted(
            "-O %s does not apply to this comparison, and is ignored; %s", (*view)->name,
            is_surplus                    ? "CSV holds one view"
            : request->comparison.scaling ? "scaling has the views profile and calltree"
            : comparison->saved_report
                ? "it has no amounts that all the runs measured and that a saved report lists"
                : "it has no amounts that all the runs measured");
    }
}

static struct task reporting(const struct request *request, struct run_traits runs)
{
    const struct report_settings *settings = &request->settings;
    struct task task = {formatted("--format %s", request->format->name),
                        request->format->heeds | HEEDS_RULES | HEEDS_COMMON};
    if (!format_shows_views(request->format, settings))
        return task;
    ARRAY_EACH (view, settings->views) {
        unsigned heeds = (*view)->heeds;
        /* Regions take the call tree's place there, and have one exact time. */
        if (runs.has_regions && (*view)->analyse == analyse_runtime_report)
            heeds &= HEEDS_METRIC | HEEDS_FILTERS | HEEDS_WINDOW;
        /* A list of the JSON report has both clocks, and every row once. */
        task.heeds |= runs.prints_list ? heeds & (HEEDS_ROWS | HEEDS_METRIC) : heeds;
        task.name =
            reconcat(task.name, task.name, view == settings->views.items ? " with -O " : ",",
                     (*view)->name, NULL);
    }
    return task;
}

static struct task task_of(const struct request *request, struct run_traits runs)
{
    struct task task = request->lists_groups ? (struct task){xstrdup("--list-groups"), 0}
                       : request->merges
                           ? (struct task){xstrdup("--merge"), HEEDS_ROLLUP | HEEDS_RULES}
                       : request->compares ? comparing(request, runs.comparison)
                                           : reporting(request, runs);
    /* Time is in the group of the function that is charged for it. */
    if (request->selection.groups.count && (task.heeds & HEEDS_GROUP))
        task.heeds |= HEEDS_ROLLUP;
    return task;
}

static bool names_own_rules(const struct request *request)
{
    const char *usual = getenv(GROUP_RULES_VARIABLE);
    return request->groups_path && (!usual || strcmp(usual, request->groups_path) != 0);
}

word_list unheeded_options(const struct request *request, struct run_traits runs)
{
    static const char ONE_RUN[] =
        "it is for the samples and calls of one run, not for its timeline";
    static const char PARTS[] = "it is for samples and calls, not for a timeline";
    static const char REPORTS[] = "it is for a report";
    const struct report_settings *settings = &request->settings;
    const struct selection *selection = &request->selection;
    const struct {
        const char *name;
        bool is_given;
        enum output_option option;
        const char *use;
    } options[] = {
        {"-O (--view)", settings->names_views, HEEDS_VIEW, "it is for text, CSV, JSON and HTML"},
        {"-T (--all-rows)", settings->shows_all_rows, HEEDS_ALL_ROWS,
         "it is for text, CSV, JSON and HTML"},
        {"-s pe=ALL", settings->shows_ranks, HEEDS_EACH_RANK,
         "it is for the tables of the views profile and load_balance"},
        {"-s traced_functions=show", settings->shows_counted_rows, HEEDS_COUNTED_ROWS,
         "it is for the tables of the view profile"},
        {"--brief", settings->is_brief, HEEDS_BRIEF,
         "it is for the text of one run or of --compare"},
        {"--no-rollup", selection->keeps_leaves, HEEDS_ROLLUP,
         "it is for tables of functions and for call trees"},
        {request->says_event ? "--event" : "--metric", selection->metric != NULL, HEEDS_METRIC,
         "it is for the views and formats that show stacks"},
        {"--window", selection->window.is_set, HEEDS_WINDOW,
         "it is for views and for exports of samples, not for `now` or an exported timeline"},
        {"--threads", settings->clock != CLOCK_NOT_CHOSEN && !selection_filters_threads(selection),
         HEEDS_CLOCK, "it is for one run's tables and trees of samples, as text or as an export"},
        {"--threads", selection_filters_threads(selection), HEEDS_THREADS, ONE_RUN},
        {"--group", selection->groups.count > 0, HEEDS_GROUP, PARTS},
        {"--region", selection->regions.count > 0, HEEDS_REGION, PARTS},
        {"--function", selection->functions.count > 0, HEEDS_FUNCTION, PARTS},
        {"--groups", names_own_rules(request), HEEDS_RULES, REPORTS},
        {"--ranks", selection->ranks.count > 0, HEEDS_COMMON, REPORTS},
        {"--table", settings->table_key != NULL, HEEDS_TABLE, "it is for CSV"},
        {"--format", request->format != output_formats, HEEDS_COMMON, REPORTS},
        {"-o (--output)", settings->output_path != NULL, HEEDS_COMMON, REPORTS},
    };
    word_list warnings = {0};
    struct task task = task_of(request, runs);
    const char *saved_report = runs.comparison ? runs.comparison->saved_report : NULL;
    if (runs.comparison)
        warn_of_views(&warnings, request, runs.comparison);
    TABLE_EACH (row, options)
        if (row->is_given && !(task.heeds & row->option))
            *ARRAY_ADD(warnings) = formatted("%s does not apply to %s, and is ignored; %s",
                                             row->name, task.name, row->use);
        else if (row->is_given && saved_report &&
                 (row->option & (HEEDS_ROLLUP | HEEDS_RULES | HEEDS_THREADS)))
            *ARRAY_ADD(warnings) = formatted(
                "%s does not apply to '%s', which is a finished report; give its experiment",
                row->name, saved_report);
    free(task.name);
    return warnings;
}
