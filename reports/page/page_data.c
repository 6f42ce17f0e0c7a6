/* The page of one run: the JSON report, and beside it what only the page shows. */
#include <math.h>

#include "base/text.h"
#include "reports/model/source_text.h"
#include "reports/page/page.h"
#include "reports/page/page_tables.h"
#include "reports/page/page_timeline.h"

enum { HEAT_FUNCTIONS = 14 };

static const double LEAST_SOURCE_SHARE = 0.002;

/* For each function, 1 + its row of the map; or 0. */
static uint32_t *choose_heat_rows(const struct model *model, json_t *rows)
{
    size_t count = model->catalog.functions.count;
    AUTO_FREE double *greatest = xcalloc(count + 1, sizeof *greatest);
    uint32_t *numbers = xcalloc(count + 1, sizeof *numbers);
    ARRAY_EACH (row, model->summaries.rows)
        greatest[row->function] = MAX(greatest[row->function], row->seconds);
    while (json_array_size(rows) < HEAT_FUNCTIONS) {
        size_t top = count;
        for (size_t i = 0; i < count; i++)
            top = !numbers[i] && greatest[i] > greatest[top] ? i : top;
        if (top == count)
            break;
        json_array_append_new(rows,
                              json_pack("{so s[]}", "name",
                                        text_to_json(model_function(model, top)->name), "seconds"));
        numbers[top] = json_array_size(rows);
    }
    return numbers;
}

static json_t *heat_json(const struct model *model)
{
    json_t *rows = json_array(), *ranks = json_array(), *hosts = json_array(),
           *names = json_array();
    AUTO_FREE uint32_t *numbers = choose_heat_rows(model, rows);
    ARRAY_EACH (word, model->summaries.words.words)
        json_array_append_new(names, text_to_json(*word));
    ARRAY_EACH (summary, model->summaries.ranks) {
        double seconds[HEAT_FUNCTIONS + 1] = {0};
        for (uint32_t i = 0; i < summary->row_count; i++) {
            const struct summary_row *row = &model->summaries.rows.items[summary->first_row + i];
            seconds[numbers[row->function]] = row->seconds;
        }
        for (size_t row = 0; row < json_array_size(rows); row++)
            json_array_append_new(json_object_get(json_array_get(rows, row), "seconds"),
                                  json_real(round(seconds[row + 1] * 1e4) / 1e4));
        json_array_append_new(
            ranks,
            json_integer(model->overview.ranks.items[summary - model->summaries.ranks.items]));
        json_array_append_new(hosts, json_integer(summary->host));
    }
    return json_pack("{so so so so}", "rows", rows, "ranks", ranks, "hosts", hosts, "hostNames",
                     names);
}

static json_t *sources_json(const struct model *model, enum clock_kind clock)
{
    json_t *list = json_array();
    double ranks = (double)model->overview.ranks.count;
    hot_functions functions = hot_functions_of(model, &model->lines[clock], LEAST_SOURCE_SHARE);
    ARRAY_EACH (function, functions) {
        struct source_text text = source_text_read(model, function->file);
        json_t *lines = json_array();
        ARRAY_EACH (line, function->lines) {
            const char *code =
                line->number <= text.lines.count ? text.lines.items[line->number - 1] : NULL;
            if (code || line->row)
                json_array_append_new(lines, json_pack("{sI sf so}", "number",
                                                       (json_int_t)line->number, "seconds",
                                                       line->row ? line->row->time.sum / ranks : 0,
                                                       "text", text_to_json(code)));
        }
        json_array_append_new(
            list,
            json_pack("{so so sb so}", "name",
                      text_to_json(model_function(model, function->function)->name), "file",
                      text_to_json(function->file), "isNewer", text.is_newer, "lines", lines));
        word_list_free(&text.lines);
    }
    hot_functions_free(&functions);
    return list;
}

/* Without -O, the page has every view that its own sections do not cover. */
static bool is_shown_anyway(const struct view *view, const struct model *model)
{
    static view_function *const covered[] = {analyse_profile, analyse_calltree, analyse_callers,
                                             analyse_runtime_report};
    TABLE_EACH (analyse, covered)
        if (view->analyse == *analyse)
            return false;
    return view_is_at_hand(view) &&
           (view->analyse != analyse_load_balance || model->overview.ranks.count > 1);
}

static void write_view(struct json_writer *writer, const struct report *report,
                       const struct view *view)
{
    bool is_named = report->settings->names_views;
    struct analysis analysis = report_analysis(report, true);
    analysis.is_for_programs = !is_named; /* the table of functions has the source code */
    table_list tables = view_tables(view, &analysis);
    write_page_tables(writer, view->name, &tables, is_named);
    tables_free(&tables);
}

static void write_views(struct json_writer *writer, const struct report *report)
{
    json_writer_open(writer, "tables", '[');
    if (report->settings->names_views)
        ARRAY_EACH (view, report->settings->views)
            write_view(writer, report, *view);
    for (const struct view *view = views; view->name && !report->settings->names_views; view++)
        if (is_shown_anyway(view, report->model))
            write_view(writer, report, view);
    json_writer_close(writer, ']');
}

struct error *write_html(const struct report *report)
{
    /* The page's own sections are in seconds, and of a size that a browser takes. */
    struct model *model = report->model_in_time;
    struct report_settings usual = {.clock = CLOCK_NOT_CHOSEN};
    struct json_writer writer = page_begin(report->out);
    json_writer_put(&writer, "folder", text_to_json(model->folder));
    json_writer_open(&writer, "report", '{');
    write_report_members(&writer, &(struct report){NULL, model, model, model, &usual},
                         (const char *[]){"lines", "per_rank", "*.paths", NULL});
    json_writer_close(&writer, '}');
    json_writer_put(&writer, "heat", heat_json(model));
    json_writer_put(&writer, "sources",
                    json_pack("{so so}", "wall", sources_json(model, CLOCK_WALL), "cpu",
                              sources_json(model, CLOCK_CPU)));
    json_writer_put(&writer, "timeline",
                    model->overview.timeline.ranks ? page_timeline(model) : NULL);
    write_views(&writer, report);
    page_end(&writer);
    return NULL;
}
