/* A comparison as text. */
#include <math.h>

#include "reports/analysis/cells.h"
#include "reports/compare/comparison.h"
#include "symbolize/demangle.h"

static const double LEAST_SHOWN_SHARE = 0.005;

enum { USUAL_ROWS = 15, SHOWN_PATH = 4, TREND_COLUMNS = 4 };

static bool is_significant(const json_t *change)
{
    return json_is_true(json_object_get(change, "significant"));
}

static char *percent_text(const json_t *change)
{
    return json_is_number(json_object_get(change, "percent"))
               ? formatted("%+.1f%%", fact_number(change, "percent"))
               : xstrdup("new");
}

static const char *verdict(const json_t *change)
{
    return !is_significant(change)             ? "noise"
           : fact_number(change, "change") > 0 ? "slower"
                                               : "faster";
}

static char *part_label(const json_t *part)
{
    const json_t *path = json_object_get(part, "path");
    size_t length = json_array_size(path);
    char *label = shorten_name(fact_text(part, "name"));
    for (size_t up = 2; up <= MIN(length, SHOWN_PATH); up++) {
        AUTO_FREE char *name = shorten_name(json_string_value(json_array_get(path, length - up)));
        label = reconcat(label, name, " > ", label, NULL);
    }
    return length > SHOWN_PATH ? reconcat(label, "... > ", label, NULL) : label;
}

static void add_change(grid *lines, char *label, const json_t *change)
{
    grid_add_line(lines, 1, label);
    lines->items[lines->count - 1].style = !is_significant(change)             ? STYLE_PLAIN
                                           : fact_number(change, "change") > 0 ? STYLE_BAD
                                                                               : STYLE_GOOD;
    grid_add_cell(lines, formatted("%.3f", fact_number(change, "base")));
    grid_add_cell(lines, formatted("%.3f", fact_number(change, "new")));
    grid_add_cell(lines, formatted("%+.3f", fact_number(change, "change")));
    grid_add_cell(lines,
                  formatted("%.3f", fact_number(change, "high") - fact_number(change, "change")));
    grid_add_cell(lines, percent_text(change));
    grid_add_cell(lines, xstrdup(verdict(change)));
}

static void print_changes(FILE *out, const json_t *result, const char *key, const char *title,
                          const char *subject, bool shows_all)
{
    const json_t *part, *wall = json_object_get(result, "wall");
    double least = LEAST_SHOWN_SHARE * MAX(fact_number(wall, "base"), fact_number(wall, "new"));
    size_t index, hidden = 0;
    grid lines = {0};
    grid_add_headings(&lines, title,
                      (const char *[]){"Base", "New", "Change", "+/-", "Change%", "Verdict", NULL});
    json_array_foreach (json_object_get(result, key), index, part) {
        double larger = MAX(fact_number(part, "base"), fact_number(part, "new"));
        if (larger > 0 &&
            (shows_all || (larger >= least && (lines.count <= USUAL_ROWS || is_significant(part)))))
            add_change(&lines, part_label(part), part);
        else
            hidden += larger > 0;
    }
    if (lines.count == 1) {
        grid_free(&lines);
        return;
    }
    print_title(out, "Changes by %s", title);
    fprintf(out, "%s, in seconds; mean over ranks and runs\n\n", subject);
    grid_print(out, &lines);
    print_hidden_count(out, hidden);
}

static void print_trend(FILE *out, const json_t *trend, bool shows_all)
{
    const json_t *point, *function, *functions = json_object_get(trend, "functions");
    size_t index, column, columns = shows_all ? SIZE_MAX : TREND_COLUMNS;
    const char *key = *fact_text(trend, "key") ? fact_text(trend, "key") : "Run";
    print_title(out, "Trend by %s", key);
    fputs("In seconds; each change is from the first\n\n", out);
    grid lines = {0};
    grid_add_headings(&lines, key, (const char *[]){"Runs", "Wall", "Change%", "Verdict", NULL});
    json_array_foreach (functions, column, function)
        if (column < columns)
            grid_add_cell(&lines, shorten_name(fact_text(function, "name")));
    json_array_foreach (json_object_get(trend, "points"), index, point) {
        grid_add_line(&lines, 1, xstrdup(fact_text(point, "label")));
        grid_add_cell(&lines, count_text(fact_number(point, "runs")));
        grid_add_cell(&lines, formatted("%.3f", fact_number(point, "new")));
        grid_add_cell(&lines, index ? percent_text(point) : xstrdup("--"));
        grid_add_cell(&lines, xstrdup(index ? verdict(point) : "--"));
        json_array_foreach (functions, column, function)
            if (column < columns)
                grid_add_cell(&lines,
                              formatted("%.3f", json_number_value(json_array_get(
                                                    json_object_get(function, "seconds"), index))));
    }
    grid_print(out, &lines);
}

static void add_loss(grid *lines, int level, char *label, double seconds, double whole)
{
    grid_add_line(lines, level, label);
    grid_add_cell(lines, formatted("%+.3f", seconds));
    grid_add_cell(lines, whole > 0 ? share_text(seconds, whole) : xstrdup("--"));
}

static void print_losses(FILE *out, const json_t *scaling, const char *key, const char *title,
                         bool shows_all)
{
    const json_t *part, *parts = json_object_get(scaling, key);
    double whole = fact_number(scaling, "loss"), largest = fabs(whole), others = 0;
    size_t index, hidden = 0;
    if (!json_array_size(parts))
        return;
    print_title(out, "Time Lost against Ideal %s Scaling, by %s",
                strcmp(fact_text(scaling, "kind"), "weak") ? "Strong" : "Weak", title);
    fputs("In seconds of the largest run; mean over ranks\n\n", out);
    grid lines = {0};
    grid_add_headings(&lines, title,
                      (const char *[]){"Lost", "Lost%", "+/-", "Ideal", "Actual", NULL});
    add_loss(&lines, 0, xstrdup("Total"), whole, whole);
    json_array_foreach (parts, index, part)
        largest = MAX(largest, fabs(fact_number(part, "change")));
    json_array_foreach (parts, index, part) {
        double lost = fact_number(part, "change");
        if (!shows_all && fabs(lost) < 0.02 * largest) {
            others += lost;
            hidden++;
            continue;
        }
        add_loss(&lines, 1, part_label(part), lost, whole);
        grid_add_cell(&lines, formatted("%.3f", fact_number(part, "high") - lost));
        grid_add_cell(&lines, formatted("%.3f", fact_number(part, "new") - lost));
        grid_add_cell(&lines, formatted("%.3f", fact_number(part, "new")));
    }
    if (hidden)
        add_loss(&lines, 1,
                 formatted("[%zu small row%s; -T shows all]", hidden, plural((double)hidden)),
                 others, whole);
    add_loss(&lines, 1, xstrdup("[start-up and shut-down]"), fact_number(scaling, "startup_loss"),
             whole);
    if (fabs(fact_number(scaling, "early_end_loss")) >= 0.0005)
        add_loss(&lines, 1, xstrdup("[ranks that end before the last]"),
                 fact_number(scaling, "early_end_loss"), whole);
    grid_print(out, &lines);
}

static void print_scaling(FILE *out, const json_t *scaling, bool shows_all)
{
    const json_t *point;
    size_t index;
    print_title(out, "Scaling");
    fputs("Cores are busy threads, summed over ranks\n\n", out);
    grid lines = {0};
    grid_add_headings(&lines, "Run",
                      (const char *[]){"Cores", "Wall", "Ideal", "Efficiency", NULL});
    json_array_foreach (json_object_get(scaling, "points"), index, point) {
        grid_add_line(&lines, 1, xstrdup(fact_text(point, "label")));
        grid_add_cell(&lines, count_text(fact_number(point, "cores")));
        grid_add_cell(&lines, formatted("%.3f", fact_number(point, "new")));
        grid_add_cell(&lines,
                      formatted("%.3f", fact_number(point, "new") - fact_number(point, "change")));
        grid_add_cell(&lines, share_text(fact_number(point, "efficiency"), 1));
    }
    grid_print(out, &lines);
    print_losses(out, scaling, "functions", "Function", shows_all);
    print_losses(out, scaling, "paths", "Call Path", shows_all);
}

static const char *or_none(const json_t *item, const char *key)
{
    return json_is_string(json_object_get(item, key)) ? fact_text(item, key) : "(none)";
}

static void print_header(FILE *out, const json_t *result)
{
    const json_t *item, *wall = json_object_get(result, "wall");
    size_t index;
    double fewest_runs = 2;
    for (int is_new = 0; is_new < 2; is_new++) {
        const json_t *side = json_object_get(result, is_new ? "new" : "base");
        double runs = fact_number(side, "runs");
        print_field(out, is_new ? "New:" : "Base:", "%s, %.0f run%s, %.3f s",
                    fact_text(side, "label"), runs, plural(runs),
                    fact_number(wall, is_new ? "new" : "base"));
        fewest_runs = MIN(fewest_runs, runs);
    }
    json_array_foreach (json_object_get(result, "differences"), index, item)
        print_field(out, "Differs:", "%s: %s -> %s", fact_text(item, "key"), or_none(item, "base"),
                    or_none(item, "new"));
    AUTO_FREE char *percent = percent_text(wall);
    print_field(out, "Wall time:", "%+.3f s (%s), between %+.3f and %+.3f s: %s",
                fact_number(wall, "change"), percent, fact_number(wall, "low"),
                fact_number(wall, "high"), verdict(wall));
    json_array_foreach (json_object_get(result, "notes"), index, item)
        print_field(out, "Note:", "%s", json_string_value(item));
    if (fewest_runs < 2)
        print_field(out, "Note:",
                    "the intervals assume a quiet machine; to measure its noise, give repeated "
                    "runs as A1,A2,A3");
}

void write_text_comparison(FILE *out, const struct comparison *comparison,
                           const struct report_settings *settings)
{
    const json_t *result = comparison->result, *item,
                 *regressions = json_object_get(result, "regressions");
    bool shows_all = settings->shows_all_rows;
    size_t index;
    print_header(out, result);
    if (comparison->request.scaling) {
        print_scaling(out, json_object_get(result, "scaling"), shows_all);
    } else {
        if (json_is_object(json_object_get(result, "trend")))
            print_trend(out, json_object_get(result, "trend"), shows_all);
        print_changes(out, result, "regions", "Region", "Inclusive wall time", shows_all);
        print_changes(out, result, "functions", "Function", "The main thread's wall time",
                      shows_all);
        if (!settings->is_brief)
            print_changes(out, result, "paths", "Call Path", "The last function's own wall time",
                          shows_all);
    }
    if (!comparison->request.has_threshold)
        return;
    fputc('\n', out);
    json_array_foreach (regressions, index, item) {
        fputs(styled(STYLE_BAD), out);
        print_field(out, "Regression:", "%s", fact_text(item, "text"));
        fputs(styled(STYLE_PLAIN), out);
    }
    if (!json_array_size(regressions))
        print_field(out, "Passed:", "nothing that matters is significantly slower by over %g%%",
                    fact_number(result, "threshold_percent"));
}
