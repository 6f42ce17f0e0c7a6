/* The JSON report: the facts of the run, every view's lists, and the tables that -O asks for.
 * docs/json.md describes it, and scripts rely on it: only add. */
#include "reports/analysis/run_facts.h"
#include "reports/render/report.h"
#include "reports/render/table_json.h"

static bool is_among(const char *wanted, const char *const *keys)
{
    while (*keys && strcmp(*keys, wanted) != 0)
        keys++;
    return *keys;
}

void write_report_members(struct json_writer *writer, const struct report *report,
                          const char *const *keys)
{
    struct analysis analysis = report_analysis(report, false);
    table_list tables = listed_tables(&analysis);
    ARRAY_EACH (table, tables)
        if (keys && (*table)->is_listed && !is_among((*table)->key, keys))
            (*table)->is_listed = false;
    json_writer_put_members(writer, run_facts_json(report->model));
    write_listed_tables_json(writer, &tables);
    tables_free(&tables);
}

struct error *write_json(const struct report *report)
{
    struct json_writer writer = {.out = report->out};
    struct analysis analysis = report_analysis(report, false);
    json_writer_open(&writer, NULL, '{');
    write_report_members(&writer, report, NULL);
    if (report->settings->names_views) {
        json_writer_open(&writer, "tables", '[');
        ARRAY_EACH (view, report->settings->views) {
            table_list tables = view_tables(*view, &analysis);
            write_tables_json(&writer, (*view)->name, &tables);
            tables_free(&tables);
        }
        json_writer_close(&writer, ']');
    }
    json_writer_close(&writer, '}');
    return NULL;
}
