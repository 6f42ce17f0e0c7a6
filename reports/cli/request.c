#include "reports/cli/request.h"

#include "base/command_line.h"
#include "base/text.h"

static char *add_name(char *names, const char *name)
{
    return reconcat(names, names, *names ? ", " : "", name, NULL);
}

static struct error *unknown(const char *kind, struct spelling *spelling, char *names)
{
    AUTO_FREE char *best = spelling->best;
    AUTO_FREE char *list = names;
    return error_new("unknown %s '%s'%s%s%s; choose from: %s", kind, spelling->typed,
                     best ? " (did you mean " : "", best ? best : "", best ? "?)" : "", list);
}

/* People write load-balance and runtime_report too. */
static bool is_spelled(const char *name, const char *typed)
{
    for (; name && *name && *typed; name++, typed++)
        if (strncasecmp(name, typed, 1) != 0 && !(strchr("-_", *name) && strchr("-_ ", *typed)))
            return false;
    return name && !*name && !*typed;
}

static const struct view *view_spelled(const char *typed)
{
    for (const struct view *view = views; view->name; view++)
        if (is_spelled(view->name, typed) || is_spelled(view->alias, typed))
            return view;
    return NULL;
}

static const struct format *format_spelled(const char *typed)
{
    for (const struct format *format = output_formats; format->name; format++)
        if (is_spelled(format->name, typed))
            return format;
    return NULL;
}

static const char *option_taking(const char *value)
{
    if (format_spelled(value))
        return "format";
    return view_spelled(value) ? "view" : NULL;
}

static struct error *add_view(struct report_settings *settings, const char *typed)
{
    const struct view *view = view_spelled(typed);
    if (view) {
        *ARRAY_ADD(settings->views) = view;
        return NULL;
    }
    struct spelling spelling = {.typed = typed};
    char *names = xstrdup("");
    for (view = views; view->name; view++) {
        spelling_offer(&spelling, view->name);
        names = add_name(names, view->name);
    }
    return unknown("view", &spelling, names);
}

static struct error *add_views(void *request, const char *value)
{
    AUTO_FREE char *copy = xstrdup(value);
    struct error *error = NULL;
    for (char *rest = copy; rest && !error;) {
        const char *name = text_trim(strsep(&rest, ","));
        error = *name || !*copy ? add_view(&((struct request *)request)->settings, name) : NULL;
    }
    return error;
}

static struct error *set_format(void *request, const char *value)
{
    AUTO_FREE char *copy = xstrdup(value);
    struct spelling spelling = {.typed = text_trim(copy)};
    const struct format *format = format_spelled(spelling.typed);
    if (format) {
        ((struct request *)request)->format = format;
        return NULL;
    }
    char *names = xstrdup("");
    for (const struct format *known = output_formats; known->name; known++) {
        spelling_offer(&spelling, known->name);
        names = add_name(names, known->name);
    }
    return unknown("format", &spelling, names);
}

static struct error *apply_style(struct report_settings *settings, char *item)
{
    const char *key = text_trim(strsep(&item, "=")), *value = item ? text_trim(item) : "";
    bool shows = is_spelled("all", value) || is_spelled("show", value);
    bool *setting = is_spelled("pe", key)                 ? &settings->shows_ranks
                    : is_spelled("traced_functions", key) ? &settings->shows_counted_rows
                                                          : NULL;
    if (setting && (shows || is_spelled("hide", value))) {
        *setting = shows;
        return NULL;
    }
    return error_new("unknown setting '%s=%s'; prun has pe=ALL and traced_functions=show", key,
                     value);
}

static struct error *set_styles(void *request, const char *value)
{
    AUTO_FREE char *copy = xstrdup(value);
    struct error *error = NULL;
    for (char *rest = copy; rest && !error;)
        error = apply_style(&((struct request *)request)->settings, strsep(&rest, ","));
    return error;
}

static bool add_thread(struct selection *selection, const char *word)
{
    if (is_spelled("main", word))
        return rank_set_parse("0", &selection->threads);
    if (!word[strspn(word, "0123456789-: ")])
        return !*word || rank_set_parse(word, &selection->threads);
    *ARRAY_ADD(selection->thread_names) = xstrdup(word);
    return true;
}

static struct error *set_threads(void *given, const char *value)
{
    struct request *request = given;
    AUTO_FREE char *copy = xstrdup(value);
    char *rest = text_trim(copy);
    request->settings.clock = is_spelled("main", rest) ? CLOCK_WALL : CLOCK_CPU;
    if (is_spelled("main", rest) || is_spelled("all", rest))
        return NULL;
    bool is_sound = true;
    while (rest && is_sound)
        is_sound = add_thread(&request->selection, text_trim(strsep(&rest, ",")));
    if (is_sound && selection_filters_threads(&request->selection))
        return NULL;
    return error_new("'%s' is neither main nor all, nor a list of threads such as 1-3 or 'worker*'",
                     value);
}

static struct error *set_metric(void *request, const char *value)
{
    AUTO_FREE char *copy = xstrdup(value);
    const char *name = text_trim(copy), **metric = &((struct request *)request)->selection.metric;
    free((char *)*metric);
    *metric = is_spelled(TIME_MEASURE, name) ? NULL : xstrdup(name);
    return *name ? NULL : error_new("the name is empty; -O metrics lists those of a run");
}

static struct error *set_event(void *request, const char *value)
{
    ((struct request *)request)->says_event = true;
    return set_metric(request, value);
}

static struct error *set_window(void *request, const char *value)
{
    return time_window_parse(value, &((struct request *)request)->selection.window);
}

static struct error *set_ranks(void *request, const char *value)
{
    if (rank_set_parse(value, &((struct request *)request)->selection.ranks))
        return NULL;
    return error_new("'%s' is no list of ranks; write it like 0,4-7,16-63:8", value);
}

/* `separators` is empty for names, which hold commas of their own. */
static struct error *add_words(word_list *words, const char *value, const char *separators)
{
    AUTO_FREE char *copy = xstrdup(value);
    size_t before = words->count;
    for (char *rest = copy; rest;) {
        const char *word = text_trim(strsep(&rest, separators));
        if (*word)
            *ARRAY_ADD(*words) = xstrdup(word);
    }
    return words->count > before ? NULL : error_new("the name is empty");
}

#define DEFINE_FILTER(name, field, separators)                                              \
    static struct error *name(void *request, const char *value)                             \
    {                                                                                       \
        return add_words(&((struct request *)request)->selection.field, value, separators); \
    }

DEFINE_FILTER(add_groups, groups, ",")
DEFINE_FILTER(add_region, regions, "")
DEFINE_FILTER(add_function, functions, "")

static struct error *set_threshold(void *given, const char *value)
{
    struct request *request = given;
    char *rest;
    double percent = strtod(value, &rest);
    request->compares = request->comparison.has_threshold = true;
    request->comparison.threshold = percent / 100;
    return rest > value && !rest[strspn(rest, "% \t\r\n")] && percent >= 0 && percent < 1e9
               ? NULL
               : error_new("'%s' is no percentage; write it like 5 or 2.5%%, before the runs",
                           value);
}

static struct error *set_scaling(void *given, const char *value)
{
    struct request *request = given;
    AUTO_FREE char *copy = xstrdup(value);
    const char *word = text_trim(copy);
    request->compares = true;
    request->comparison.scaling = is_spelled("strong", word) ? SCALING_STRONG : SCALING_WEAK;
    return is_spelled("strong", word) || is_spelled("weak", word)
               ? NULL
               : error_new("'%s' is neither strong nor weak", value);
}

#define DEFINE_SETTER(name, field, expression)                  \
    static struct error *name(void *request, const char *value) \
    {                                                           \
        (void)value;                                            \
        ((struct request *)request)->field = (expression);      \
        return NULL;                                            \
    }

DEFINE_SETTER(set_output, settings.output_path, strcmp(value, "-") ? value : NULL)
DEFINE_SETTER(set_groups, groups_path, xstrdup(value))

DEFINE_SETTER(set_table, settings.table_key, text_trim(xstrdup(value)))
DEFINE_SETTER(set_trend_key, comparison.trend_key, text_trim(xstrdup(value)))
DEFINE_SETTER(show_all_rows, settings.shows_all_rows, true)
DEFINE_SETTER(be_brief, settings.is_brief, true)
DEFINE_SETTER(keep_leaves, selection.keeps_leaves, true)
DEFINE_SETTER(list_groups, lists_groups, true)
DEFINE_SETTER(compare, compares, true)
DEFINE_SETTER(merge, merges, true)

static const struct command_option options[] = {
    {'O', "view", "VIEW,...", NULL, add_views, "what to show (default profile)"},
    {'T', "all-rows", NULL, NULL, show_all_rows, "hide no small rows"},
    {'s', "set", "KEY=VALUE", NULL, set_styles, "pe=ALL or traced_functions=show, as in CrayPat"},
    {0, "brief", NULL, NULL, be_brief, "a short header, and the ten largest rows"},
    {0, "no-rollup", NULL, NULL, keep_leaves, "charge time to the innermost function"},
    {0, "metric", "METRIC", NULL, set_metric, "show this in time's place; -O metrics lists them"},
    {0, "event", "EVENT", NULL, set_event, "the same, for an event of prun -E"},
    {0, "window", "FROM-TO", NULL, set_window, "only these seconds since the start: 10-30, 10-"},
    {0, "ranks", "LIST", NULL, set_ranks, "only these ranks: 0,4-7,16-63:8"},
    {0, "threads", "all|main|LIST", NULL, set_threads,
     "CPU time of these numbers or names; main: wall time"},
    {0, "group", "GROUP,...", NULL, add_groups, "only these function groups"},
    {0, "region", "NAME", NULL, add_region, "only inside this region; may repeat"},
    {0, "function", "NAME", NULL, add_function, "only in and under this function; may repeat"},
    {0, "format", "FORMAT", NULL, set_format, "how to write it (default text)"},
    {0, "table", "KEY", NULL, set_table, "which of the view's tables CSV holds"},
    {'o', "output", "FILE", NULL, set_output, "write to FILE, not to standard output"},
    {0, "compare", NULL, NULL, compare, "show what changed from the first run to the last"},
    {0, "fail-on-regression", "PERCENT", NULL, set_threshold,
     "exit 1 for a significant slowdown over this"},
    {0, "trend", "KEY", NULL, set_trend_key, "compare runs by their value of this --meta key"},
    {0, "scaling", "strong|weak", NULL, set_scaling, "show the time lost against ideal scaling"},
    {0, "merge", NULL, NULL, merge, "merge this task's batches of the ranks, for later"},
    {0, "groups", "FILE", GROUP_RULES_VARIABLE, set_groups, "more rules for function groups"},
    {0, "list-groups", NULL, NULL, list_groups, "print the built-in rules"},
};

static char *usage_text(void)
{
    char *text =
        xstrdup("Usage: prun-report [OPTIONS] DIR\n"
                "       prun-report --compare [OPTIONS] BASE NEW [MORE...]\n"
                "Says where the time went in the experiment DIR, which prun recorded.\n\nViews:");
    for (const struct view *view = views; view->name; view++)
        text = reconcat(text, text, (view - views) % 6 ? " " : "\n  ", view->name, NULL);
    text = reconcat(text, text, "\nFormats:\n ", NULL);
    for (const struct format *format = output_formats; format->name; format++)
        text = reconcat(text, text, " ", format->name, NULL);
    return reconcat(text, text, "\n", NULL);
}

unsigned request_needs(const struct request *request)
{
    unsigned needs = request->format->needs;
    if (!(request->format->heeds & HEEDS_VIEW))
        return needs;
    ARRAY_EACH (view, request->settings.views)
        needs |= (*view)->needs;
    if ((needs & NEEDS_ALL_VIEWS) && !request->settings.names_views)
        needs |= NEEDS_LINES;
    bool shows_ranks = request->settings.shows_ranks && (request_heeds(request) & HEEDS_EACH_RANK);
    return needs | (shows_ranks ? NEEDS_RANK_VALUES : 0);
}

unsigned request_heeds(const struct request *request)
{
    unsigned heeds = request->format->heeds;
    if (format_shows_views(request->format, &request->settings))
        ARRAY_EACH (view, request->settings.views)
            heeds |= (*view)->heeds;
    return heeds;
}

static struct error *find_conflict(const struct request *request)
{
    const struct report_settings *settings = &request->settings;
    unsigned needs = request_needs(request);
    if (!request->word_count)
        return error_new("no experiment given; the usage is: prun-report [OPTIONS] DIR");
    if (request->word_count > 1 && !request->compares)
        return error_new("give one experiment, not %d: '%s' and '%s'%s; or add --compare",
                         request->word_count, request->words[0], request->words[1],
                         request->word_count > 2 ? "..." : "");
    if (settings->clock == CLOCK_WALL && is_spelled(request->selection.metric, WAITING_MEASURE))
        return error_new(WAITING_MEASURE
                         " is the other threads'; for the main thread's, use --metric off_cpu");
    if (request->compares && !request->format->write_comparison)
        return error_new("a comparison cannot be written as %s; choose text, json, csv or html",
                         request->format->name);
    if (request->merges &&
        (request->compares || request->selection.ranks.count || request->selection.metric ||
         selection_filters_time(&request->selection)))
        return error_new(
            "--merge prepares the whole of one experiment; filter or compare it afterwards");
    if ((needs & NEEDS_FOLDER) && !settings->output_path)
        return error_new("%s is a folder of files; name a new one with -o", request->format->name);
    if ((needs & NEEDS_FILE) && !settings->output_path && isatty(STDOUT_FILENO))
        return error_new("%s is binary; name a file with -o", request->format->name);
    return NULL;
}

struct error *request_parse(int argc, char **argv, struct request *request)
{
    AUTO_FREE char *usage = usage_text();
    const struct command_line line = {.program = "prun-report",
                                      .usage = usage,
                                      .options = options,
                                      .option_count = COUNT_OF(options),
                                      .option_taking = option_taking};
    *request = (struct request){.format = output_formats, .settings = {.clock = CLOCK_NOT_CHOSEN}};
    int first_word = argc;
    struct error *error = command_line_parse(&line, argc, argv, request, &first_word);
    request->words = argv + first_word;
    request->word_count = argc - first_word;
    request->compares |= request->comparison.trend_key != NULL;
    request->settings.names_views = request->settings.views.count > 0;
    if (!request->settings.names_views)
        *ARRAY_ADD(request->settings.views) = views;
    return error || request->lists_groups ? error : find_conflict(request);
}
