/* The page of one run: the JSON report, and beside it what only the page shows. */
#include <math.h>

#include "base/text.h"
#include "reports/analysis/calltree.h"
#include "reports/analysis/functions.h"
#include "reports/analysis/header.h"
#include "reports/analysis/measure.h"
#include "reports/model/source_text.h"
#include "reports/page/page.h"
#include "reports/page/page_tables.h"
#include "reports/page/page_timeline.h"
#include "reports/render/table_json.h"

enum { HEAT_FUNCTIONS = 14 };

static const double LEAST_SOURCE_SHARE = 0.002;

/* For each function, 1 + its row of the map; or 0. */
static uint32_t *choose_heat_rows(const struct model *model, json_t *rows)
{
    size_t count = model->catalog.functions.count;
    AUTO_FREE double *greatest = xcalloc(count + 1, sizeof *greatest);
    uint32_t *numbers = xcalloc(count + 1, sizeof *numbers);
    AUTO_LABELS struct labels labels = labels_of_listed(model);
    ARRAY_EACH (row, model->summaries.rows)
        greatest[row->function] = MAX(greatest[row->function], row->seconds);
    while (json_array_size(rows) < HEAT_FUNCTIONS) {
        size_t top = count;
        for (size_t i = 0; i < count; i++)
            top = !numbers[i] && greatest[i] > greatest[top] ? i : top;
        if (top == count)
            break;
        json_array_append_new(
            rows, json_pack("{so s[]}", "label", text_to_json(label_of(&labels, top)), "seconds"));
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
    AUTO_LABELS struct labels labels = labels_of_listed(model);
    hot_functions functions = hot_functions_of(model, &model->lines[clock], LEAST_SOURCE_SHARE);
    ARRAY_EACH (function, functions) {
        struct source_text text = source_text_read(model, function->file);
        json_t *lines = json_array();
        ARRAY_EACH (line, function->lines) {
            const char *code =
                line->number <= text.lines.count ? text.lines.items[line->number - 1] : NULL;
            if (code || line->row)
                json_array_append_new(lines, json_pack("{sI sf so}", "number",
                                                       (json_int_t)line->number, "amount",
                                                       line->row ? line->row->time.sum / ranks : 0,
                                                       "text", text_to_json(code)));
        }
        json_array_append_new(list, json_pack("{so so sb so}", "label",
                                              text_to_json(label_of(&labels, function->function)),
                                              "file", text_to_json(function->file), "isNewer",
                                              text.is_newer, "lines", lines));
        word_list_free(&text.lines);
    }
    hot_functions_free(&functions);
    return list;
}

/* What the flame graph and the table of functions need of one model, on both clocks. */
static void write_profile(struct json_writer *writer, struct model *model)
{
    /* Without -T, the tree is of a size that a browser takes. */
    struct analysis analysis = {model, model, model,
                                &(struct report_settings){.clock = CLOCK_NOT_CHOSEN},
                                .is_for_programs = true};
    table_list lists = {0};
    json_writer_open(writer, NULL, '{');
    json_writer_put(writer, "unit", json_string(measure_unit_name(model_measure(model)->unit)));
    write_rows_json(writer, "functions", add_function_list(&analysis, &lists));
    write_rows_json(writer, "calltree", add_calltree_list(&analysis, &lists));
    for (int clock = 0; clock < CLOCK_KINDS; clock++) {
        AUTO_FREE char *title = measure_title(model, clock);
        json_writer_put(writer, clock == CLOCK_WALL ? "wall" : "cpu",
                        json_pack("{so so}", "title", text_to_json(title), "sources",
                                  sources_json(model, clock)));
    }
    json_writer_close(writer, '}');
    tables_free(&lists);
}

static void write_and_free(struct json_writer *writer, const char *name, table_list tables,
                           bool is_asked_for)
{
    write_page_tables(writer, name, &tables, is_asked_for);
    tables_free(&tables);
}

/* Without -O, the page has every view that needs no further model. */
static void write_tables(struct json_writer *writer, const struct report *report)
{
    const struct report_settings *settings = report->settings;
    struct analysis analysis = report_analysis(report, true);
    json_writer_open(writer, "tables", '[');
    write_and_free(writer, "The run", header_tables(&analysis), true);
    if (settings->names_views)
        ARRAY_EACH (view, settings->views)
            write_and_free(writer, (*view)->name, view_tables(*view, &analysis), true);
    for (const struct view *view = views; view->name && !settings->names_views; view++)
        if (view_is_at_hand(view))
            write_and_free(writer, view->name, view_tables(view, &analysis), false);
    json_writer_close(writer, ']');
}

struct error *write_html(const struct report *report)
{
    struct model *model = report->model_in_time;
    struct report_settings usual = {.clock = CLOCK_NOT_CHOSEN};
    struct json_writer writer = page_begin(report->out);
    json_writer_put(&writer, "folder", text_to_json(model->folder));
    json_writer_open(&writer, "report", '{');
    write_report_members(&writer, &(struct report){NULL, model, model, model, &usual},
                         (const char *[]){"findings", "regions", NULL});
    json_writer_close(&writer, '}');
    json_writer_open(&writer, "profiles", '[');
    write_profile(&writer, model);
    if (report->model != model)
        write_profile(&writer, report->model);
    json_writer_close(&writer, ']');
    json_writer_put(&writer, "clock",
                    json_string(report_clock(report, CLOCK_WALL) == CLOCK_WALL ? "wall" : "cpu"));
    json_writer_put(&writer, "heat", heat_json(model));
    json_writer_put(&writer, "timeline",
                    model->overview.timeline.ranks ? page_timeline(model) : NULL);
    write_tables(&writer, report);
    page_end(&writer);
    return NULL;
}
