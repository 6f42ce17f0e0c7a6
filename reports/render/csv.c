/* CSV (RFC 4180): one list of the JSON report, with nested keys joined by dots. */
#include "base/text.h"
#include "reports/cli/output.h"
#include "reports/compare/comparison.h"
#include "reports/render/json_values.h"

static void put_text(FILE *out, const char *text)
{
    AUTO_FREE char *printable = text_printable(text);
    char first = printable[strspn(printable, " ")];
    /* A spreadsheet would run it as a formula. */
    fputs(first && strchr("=+-@", first) ? "\"'" : "\"", out);
    for (const char *at = printable; *at; at++)
        fprintf(out, *at == '"' ? "\"%c" : "%c", *at);
    fputc('"', out);
}

static void put_cell(FILE *out, const json_t *value)
{
    if (json_is_string(value))
        put_text(out, json_string_value(value));
    else if (json_is_number(value))
        fprintf(out, "%.15g", json_number_value(value));
    else if (json_is_boolean(value))
        fputs(json_is_true(value) ? "true" : "false", out);
}

/* A list of names, such as a path, is one cell. */
static void flatten(json_t *cells, const char *key, json_t *value)
{
    size_t index;
    const char *inner;
    json_t *item;
    if (json_is_string(json_array_get(value, 0))) {
        AUTO_FREE char *joined = xstrdup("");
        json_array_foreach (value, index, item)
            joined = reconcat(joined, joined, index ? ";" : "",
                              json_is_string(item) ? json_string_value(item) : "", NULL);
        json_object_set_new(cells, key, json_string(joined));
    } else if (json_is_number(json_array_get(value, 0))) {
        json_array_foreach (value, index, item) {
            AUTO_FREE char *name = formatted("%s.%zu", key, index);
            json_object_set(cells, name, item);
        }
    } else if (json_is_object(value)) {
        json_object_foreach (value, inner, item) {
            AUTO_FREE char *name = concat(key, *key ? "." : "", inner, NULL);
            flatten(cells, name, item);
        }
    } else if (!json_is_array(value)) {
        json_object_set(cells, key, value);
    }
}

static void put_rows(FILE *out, const json_t *list)
{
    json_auto_t *rows = json_array(), *columns = json_object();
    size_t index;
    const char *key;
    json_t *item, *unused;
    json_array_foreach (list, index, item) {
        json_t *cells = json_object();
        flatten(cells, "", item);
        json_object_update_missing(columns, cells);
        json_array_append_new(rows, cells);
    }
    for (size_t line = 0; json_array_size(rows) && line <= json_array_size(rows); line++) {
        const char *separator = "";
        json_object_foreach (columns, key, unused) {
            fputs(separator, out);
            if (line)
                put_cell(out, json_object_get(json_array_get(rows, line - 1), key));
            else
                put_text(out, key);
            separator = ",";
        }
        fputs("\r\n", out);
    }
}

struct error *write_csv(const struct report *report)
{
    const struct view *view = report->settings->views.items[0];
    if (report->settings->views.count > 1 || !view->json_path)
        return error_new(
            "CSV holds one table; choose one of the views profile, calltree, lines, load_balance, "
            "runtime-report, threads, mpi, omp, pthread, io and heap");
    json_auto_t *whole = report_json(report->model, report->settings->shows_all_rows);
    if (view->write == write_load_balance_view)
        json_object_set_new(whole, "per_rank", per_rank_json(report->model));
    const json_t *list = whole;
    AUTO_FREE char *path = xstrdup(view->json_path);
    for (char *rest = path; rest;)
        list = json_object_get(list, strsep(&rest, "."));
    if (!list)
        return error_new("this run did not count these calls; for that, run prun -g %s",
                         view->name);
    if (view->write == write_runtime_report_view && !json_array_size(list))
        list = json_object_get(whole, "calltree");
    put_rows(report->out, list);
    return NULL;
}

void write_csv_comparison(FILE *out, const struct comparison *comparison,
                          const struct report_settings *settings)
{
    const json_t *scaling = json_object_get(comparison->result, "scaling");
    const json_t *tables = json_is_object(scaling) ? scaling : comparison->result;
    const json_t *rows = json_object_get(tables, settings->views.items[0]->comparison_key);
    put_rows(out, rows ? rows : json_object_get(tables, "functions"));
}
