/* A comparison as JSON and as CSV. docs/comparing.md describes both, and scripts rely on them: only
 * add. */
#include "base/text.h"
#include "reports/analysis/run_facts.h"
#include "reports/render/comparison_formats.h"
#include "reports/render/table_csv.h"
#include "reports/render/table_json.h"

void write_comparison_members(struct json_writer *writer, const struct comparison *comparison,
                              const struct report_settings *settings, const char *const *left_out)
{
    const struct comparison_request *request = &comparison->request;
    json_t *notes = json_array();
    ARRAY_EACH (note, comparison->notes)
        json_array_append_new(notes, text_to_json(*note));
    json_writer_put_members(
        writer,
        json_pack("{si so so}", "schema", JSON_SCHEMA_VERSION, "notes", notes, "threshold_percent",
                  request->has_threshold ? json_real(100 * request->threshold) : json_null()));
    table_list tables = comparison_tables(comparison, settings);
    ARRAY_EACH (table, tables)
        for (const char *const *key = left_out; *key && (*table)->key; key++)
            (*table)->is_listed &= strcmp(*key, (*table)->key) != 0;
    write_listed_tables_json(writer, &tables);
    tables_free(&tables);
}

struct error *write_json_comparison(FILE *out, const struct comparison *comparison,
                                    const struct report_settings *settings)
{
    struct json_writer writer = {.out = out};
    json_writer_open(&writer, NULL, '{');
    write_comparison_members(&writer, comparison, settings, (const char *[]){NULL});
    bool has_tables = false;
    ARRAY_EACH (view, settings->views) {
        if (!settings->names_views || !comparison_has_view(comparison, *view))
            continue;
        if (!has_tables)
            json_writer_open(&writer, "tables", '[');
        has_tables = true;
        table_list tables = comparison_view_tables(comparison, *view, settings);
        write_tables_json(&writer, (*view)->name, &tables);
        tables_free(&tables);
    }
    if (has_tables)
        json_writer_close(&writer, ']');
    json_writer_close(&writer, '}');
    return NULL;
}

static struct error *print_chosen_table(FILE *out, const table_list *tables, const char *key)
{
    AUTO_FREE char *keys = xstrdup("");
    const char *last = "";
    ARRAY_EACH (table, *tables) {
        if ((*table)->absence || !(*table)->key || strcmp((*table)->key, last) == 0)
            continue;
        last = (*table)->key;
        if (!key || strcasecmp(last, key) == 0) {
            print_tables_csv(out, tables, last);
            return NULL;
        }
        keys = reconcat(keys, keys, *keys ? ", " : "", last, NULL);
    }
    return error_new("this comparison has no table '%s'; choose from: %s", key, keys);
}

struct error *write_csv_comparison(FILE *out, const struct comparison *comparison,
                                   const struct report_settings *settings)
{
    const struct view *view = settings->views.items[0];
    table_list tables =
        settings->table_key && !settings->names_views
            ? comparison_tables(comparison, settings)
            : comparison_view_tables(
                  comparison, comparison_has_view(comparison, view) ? view : views, settings);
    struct error *error = print_chosen_table(out, &tables, settings->table_key);
    tables_free(&tables);
    return error;
}
