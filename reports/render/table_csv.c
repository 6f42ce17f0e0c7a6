#include "reports/render/table_csv.h"

#include "base/text.h"
#include "reports/render/table_json.h"

struct sheet {
    FILE *out;
    json_t *columns; /* an object, for its keys and their order */
    bool has_parts;
};

static void put_text(FILE *out, const char *text)
{
    AUTO_FREE char *printable = text_printable(text);
    char first = printable[strspn(printable, " ")];
    /* A spreadsheet would run it as a formula. */
    fputs(first && strchr("=+-@", first) ? "\"'" : "\"", out);
    for (const char *at = printable; *at; at++)
        if (fputc_unlocked(*at, out) == '"')
            fputc_unlocked('"', out);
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

static json_t *cells_of(const struct sheet *sheet, const struct table *table, const struct row *row)
{
    json_auto_t *item = row_json(table, row);
    json_t *cells = json_object();
    flatten(cells, "", item);
    if (sheet->has_parts)
        json_object_set_new(cells, "part", text_to_json(table->part));
    return cells;
}

static void find_columns(const struct table *table, const struct row *row, void *context)
{
    struct sheet *sheet = context;
    json_auto_t *cells = cells_of(sheet, table, row);
    json_object_update_missing(sheet->columns, cells);
}

/* For NULL, the headings. */
static void put_line(const struct sheet *sheet, const json_t *cells)
{
    const char *key, *separator = "";
    json_t *unused;
    json_object_foreach (sheet->columns, key, unused) {
        fputs(separator, sheet->out);
        if (cells)
            put_cell(sheet->out, json_object_get(cells, key));
        else
            put_text(sheet->out, key);
        separator = ",";
    }
    fputs("\r\n", sheet->out);
}

static void put_row(const struct table *table, const struct row *row, void *sheet)
{
    json_auto_t *cells = cells_of(sheet, table, row);
    if (!row->is_remark)
        put_line(sheet, cells);
}

void print_tables_csv(FILE *out, const table_list *tables, const char *key)
{
    struct sheet sheet = {.out = out, .columns = json_object()};
    table_list chosen = {0};
    ARRAY_EACH (table, *tables)
        if ((*table)->key && strcmp((*table)->key, key) == 0) {
            *ARRAY_ADD(chosen) = *table;
            sheet.has_parts |= (*table)->part != NULL;
        }
    ARRAY_EACH (table, chosen)
        table_each_row(*table, find_columns, &sheet);
    if (json_object_size(sheet.columns))
        put_line(&sheet, NULL);
    ARRAY_EACH (table, chosen)
        table_each_row(*table, put_row, &sheet);
    json_decref(sheet.columns);
    free(chosen.items);
}
