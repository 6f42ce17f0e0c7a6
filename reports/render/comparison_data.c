/* A comparison as JSON and as CSV. */
#include "reports/render/comparison_formats.h"
#include "reports/render/json_writer.h"
#include "reports/render/table_csv.h"

const char *comparison_key(const struct view *view)
{
    return view->analyse == analyse_profile          ? "functions"
           : view->analyse == analyse_calltree       ? "paths"
           : view->analyse == analyse_runtime_report ? "regions"
                                                     : NULL;
}

void write_json_comparison(FILE *out, const struct comparison *comparison,
                           const struct report_settings *settings)
{
    (void)settings;
    struct json_writer writer = {.out = out};
    json_writer_open(&writer, NULL, '{');
    json_writer_put_members(&writer, json_incref(comparison->result));
    json_writer_close(&writer, '}');
}

void write_csv_comparison(FILE *out, const struct comparison *comparison,
                          const struct report_settings *settings)
{
    const json_t *scaling = json_object_get(comparison->result, "scaling");
    const json_t *tables = json_is_object(scaling) ? scaling : comparison->result;
    const json_t *rows = json_object_get(tables, comparison_key(settings->views.items[0]));
    print_json_rows_csv(out, rows ? rows : json_object_get(tables, "functions"));
}
