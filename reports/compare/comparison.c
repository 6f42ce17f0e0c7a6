#include "reports/compare/comparison.h"

#include "reports/compare/run_loading.h"
#include "reports/compare/summary_views.h"
#include "reports/compare/wording.h"

static struct error *check_measure(const struct run_summary *run, const char *path,
                                   const char *name)
{
    if (run_summary_total(run, name))
        return NULL;
    AUTO_FREE char *names = xstrdup("");
    ARRAY_EACH (total, run->totals)
        names = reconcat(names, names, *names ? ", " : "", total->quantity.name, NULL);
    return error_new("'%s' did not measure '%s'; choose from: %s", path, name, names);
}

static struct run_loader loader_for(const struct comparison *comparison,
                                    const struct groups *groups, const struct selection *selection,
                                    const struct report_settings *settings)
{
    struct run_loader loader = {groups, *selection, *settings,
                                .has_saved_report = comparison->saved_report != NULL};
    bool scales = comparison->request.scaling != SCALING_NONE;
    /* These get a warning, and not an error. */
    if (scales || (loader.has_saved_report && selection_filters_threads(selection))) {
        loader.selection.threads = (rank_set){0};
        loader.selection.thread_names = (word_list){0};
        loader.settings.clock = CLOCK_NOT_CHOSEN;
    }
    const char *metric = scales ? NULL : selection->metric;
    if (metric && strcasecmp(metric, CPU_MEASURE) == 0 && loader.settings.clock != CLOCK_WALL)
        loader.settings.clock = CLOCK_CPU;
    bool is_time = !metric || strcasecmp(metric, TIME_MEASURE) == 0 ||
                   (strcasecmp(metric, CPU_MEASURE) == 0 && loader.settings.clock == CLOCK_CPU);
    loader.selection.metric = is_time ? NULL : metric;
    loader.measure = !is_time ? (struct part_measure){metric, loader.settings.clock != CLOCK_WALL}
                     : loader.settings.clock == CLOCK_CPU
                         ? (struct part_measure){CPU_MEASURE, true}
                         : (struct part_measure){TIME_MEASURE, false};
    memset(&loader.settings.views, 0, sizeof loader.settings.views);
    ARRAY_EACH (view, settings->views) {
        bool is_skipped = scales || view_usual_list(*view) || ((*view)->needs & NEEDS_TIMELINE);
        ARRAY_EACH (earlier, loader.settings.views)
            is_skipped |= *earlier == *view;
        if (!is_skipped)
            *ARRAY_ADD(loader.settings.views) = *view;
    }
    return loader;
}

static struct error *load_side(struct run_loader *loader, const run_paths *paths, struct side *side)
{
    struct error *error = NULL;
    for (size_t i = 0; i < paths->count && !error; i++) {
        struct run_summary **run = ARRAY_ADD(side->runs);
        error = run_load(loader, &paths->items[i], run);
        error = error ? error : check_measure(*run, paths->items[i].path, loader->measure.name);
    }
    return error;
}

static struct error *load_sides(struct comparison *comparison, char *const *words, int word_count,
                                const struct groups *groups, const struct selection *selection,
                                const struct report_settings *settings)
{
    AUTO_FREE run_paths *paths = xcalloc(word_count, sizeof *paths);
    for (int i = 0; i < word_count; i++) {
        paths[i] = run_paths_of(words[i]);
        ARRAY_EACH (run, paths[i])
            if (run->is_saved_report && !comparison->saved_report)
                comparison->saved_report = xstrdup(run->path);
    }
    struct run_loader loader = loader_for(comparison, groups, selection, settings);
    comparison->measure = loader.measure;
    struct error *error = NULL;
    for (int i = 0; i < word_count; i++) {
        struct side *side = ARRAY_ADD(comparison->sides);
        side->label = xstrdup(words[i]);
        error = error ? error : load_side(&loader, &paths[i], side);
        run_paths_free(&paths[i]);
    }
    free(loader.settings.views.items);
    if (!error && !loader.filter_fits)
        return loader.filter_error;
    free(loader.filter_error);
    return error;
}

static void free_sides(side_list *sides)
{
    ARRAY_EACH (side, *sides)
        side_free(side);
    free(sides->items);
}

static int compare_labels(const void *left, const void *right)
{
    return COMPARE(strtod(((const struct side *)left)->label, NULL),
                   strtod(((const struct side *)right)->label, NULL));
}

static bool is_number(const char *text)
{
    char *rest;
    double number = strtod(text, &rest);
    return rest > text && !*rest && number > -1e18 && number < 1e18;
}

/* Runs with one value are repeats. Numbers are put in order; other values stay as they came. */
static struct error *group_by_meta(side_list *sides, const char *key)
{
    AUTO_FREE char *fact = concat("meta.", key, NULL);
    ARRAY_EACH (side, *sides)
        ARRAY_EACH (run, side->runs)
            if (!run_summary_fact(*run, fact))
                return error_new(
                    "a run in '%s' has no value for '%s'; record one with prun --meta %s=VALUE",
                    side->label, key, key);
    side_list grouped = {0};
    struct word_table values = {0};
    bool are_numbers = true;
    ARRAY_EACH (side, *sides) {
        ARRAY_EACH (run, side->runs) {
            const char *value = run_summary_fact(*run, fact);
            uint32_t number = word_table_add(&values, value);
            if (number >= grouped.count)
                ARRAY_ADD(grouped)->label = xstrdup(value);
            *ARRAY_ADD(grouped.items[number].runs) = *run;
            are_numbers &= is_number(value);
        }
        side->runs.count = 0;
    }
    if (are_numbers)
        ARRAY_SORT(grouped, compare_labels);
    word_table_free(&values);
    free_sides(sides);
    *sides = grouped;
    return NULL;
}

static int compare_cores(const void *left, const void *right)
{
    return COMPARE(side_cores(left), side_cores(right));
}

static struct error *order_sides(struct comparison *comparison)
{
    const struct comparison_request *request = &comparison->request;
    struct error *error =
        request->trend_key ? group_by_meta(&comparison->sides, request->trend_key) : NULL;
    if (error)
        return error;
    if (comparison->sides.count < 2)
        return request->trend_key
                   ? error_new("all runs have one value for '%s', so there is no trend",
                               request->trend_key)
                   : error_new("a comparison needs two runs; the usage is: prun-report --compare "
                               "BASE NEW");
    if (!request->scaling)
        return NULL;
    ARRAY_SORT(comparison->sides, compare_cores);
    double fewest = side_cores(comparison_side(comparison, false));
    if (fewest == side_cores(comparison_side(comparison, true)))
        return error_new(
            "every run kept %.0f threads busy, so there is no scaling to show; use --compare",
            fewest);
    return NULL;
}

/* Lists of one key share a note, since they lack for one reason. */
static void note_unmatched_lists(struct comparison *comparison)
{
    const struct matching *matching = &comparison->matching;
    const char *last_key = "";
    ARRAY_EACH (unmatched, matching->unmatched) {
        if (!unmatched->list || strcmp(unmatched->list->key, last_key) == 0)
            continue;
        last_key = unmatched->list->key;
        *ARRAY_ADD(comparison->notes) =
            formatted("'%s' cannot be compared by %s, which %s", last_key,
                      unmatched->quantity->label, unmatched_runs_text(matching, unmatched));
    }
}

static void add_notes(struct comparison *comparison)
{
    ARRAY_EACH (side, comparison->sides) {
        bool is_whole = true, has_older_lists = false;
        ARRAY_EACH (run, side->runs) {
            is_whole &= (*run)->is_whole;
            has_older_lists |= (*run)->has_older_lists;
        }
        if (has_older_lists)
            *ARRAY_ADD(comparison->notes) = formatted(
                "an older release saved %s, and may have divided the view into other rows",
                side->label);
        if (!is_whole)
            *ARRAY_ADD(comparison->notes) = formatted(
                "a run in %s failed or is incomplete, so its time may mean little", side->label);
    }
    const struct run_total *total = comparison->whole->first;
    if (total->is_scalar && !is_wall_time(&total->quantity))
        *ARRAY_ADD(comparison->notes) =
            formatted("%s is known only for the whole run", total->quantity.label);
    else if (!matching_list(&comparison->matching, FUNCTIONS_KEY, total->quantity.name))
        *ARRAY_ADD(comparison->notes) = formatted(
            "only the whole run is compared, since a saved report has the functions of one metric; "
            "give its experiment, or save it with --metric %s",
            total->quantity.name);
    else
        note_unmatched_lists(comparison);
}

struct error *comparison_make(struct comparison *comparison, char *const *words, int word_count,
                              const struct groups *groups, const struct selection *selection,
                              const struct report_settings *settings)
{
    const struct comparison_request *request = &comparison->request;
    struct error *error = load_sides(comparison, words, word_count, groups, selection, settings);
    error = error ? error : order_sides(comparison);
    if (error)
        return error;
    const char *measure = comparison->measure.name;
    comparison->matching =
        matching_of(comparison_side(comparison, false), comparison_side(comparison, true), 1);
    comparison->whole = matching_total(&comparison->matching, measure);
    if (request->has_threshold)
        comparison->regressions =
            regressions_of(&comparison->matching, measure, request->threshold);
    if (comparison->sides.count > 2 || request->trend_key)
        comparison->trend = trend_of(&comparison->sides, measure);
    if (request->scaling)
        comparison->scaling = scaling_of(&comparison->sides, request->scaling);
    add_notes(comparison);
    return NULL;
}

bool comparison_has_view(const struct comparison *comparison, const struct view *view)
{
    const char *usual = view_usual_list(view);
    if (usual)
        return !comparison->request.scaling || strcmp(usual, FUNCTIONS_KEY) == 0 ||
               strcmp(usual, PATHS_KEY) == 0;
    ARRAY_EACH (list, comparison->matching.lists)
        if (list->subject->view && strcmp(list->subject->view, view->name) == 0)
            return true;
    return false;
}

void comparison_free(struct comparison *comparison)
{
    word_list_free(&comparison->notes);
    scaling_free(&comparison->scaling);
    trend_free(&comparison->trend);
    regressions_free(&comparison->regressions);
    matching_free(&comparison->matching);
    free_sides(&comparison->sides);
    free(comparison->saved_report);
}
