#include "reports/render/table_json.h"

#include "base/text.h"
#include "reports/analysis/json_values.h"

static json_t *cell_json(const struct column *column, const struct cell *cell)
{
    if (cell->state != CELL_KNOWN)
        return json_null();
    switch (column->kind) {
    case COLUMN_NAME:
        return text_to_json(cell->text);
    case COLUMN_FLAG:
        return json_boolean(cell->number != 0);
    case COLUMN_INTEGER:
    case COLUMN_COUNT:
    case COLUMN_BYTES:
        return column->is_mean ? json_real(cell->number) : whole_number_json(cell->number);
    case COLUMN_SPREAD:
        return whole_spread_json(cell->spread, cell->number);
    case COLUMN_NESTED:
        return json_incref(cell->nested);
    default:
        return json_real(cell->number);
    }
}

json_t *row_json(const struct table *table, const struct row *row)
{
    json_t *item = json_object();
    if (table->is_tree) {
        json_object_set_new(item, "id", json_integer((json_int_t)row->number));
        json_object_set_new(item, "parent",
                            row->parent ? json_integer((json_int_t)row->parent - 1) : json_null());
    }
    ARRAY_EACH (column, table->columns) {
        const struct cell *cell = &row->cells[column - table->columns.items];
        if (!column->key || cell->state == CELL_ABSENT)
            continue;
        if (column->group && !json_object_get(item, column->group))
            json_object_set_new(item, column->group, json_object());
        json_object_set_new(column->group ? json_object_get(item, column->group) : item,
                            column->key, cell_json(column, cell));
    }
    return item;
}

static void write_row(const struct table *table, const struct row *row, void *writer)
{
    if (!row->is_remark)
        json_writer_put(writer, NULL, row_json(table, row));
}

static void write_members(const struct table *table, const struct row *row, void *writer)
{
    json_writer_put_members(writer, row_json(table, row));
}

void write_rows_json(struct json_writer *writer, const char *key, struct table *table)
{
    json_writer_open(writer, key, '[');
    table_each_row(table, write_row, writer);
    json_writer_close(writer, ']');
}

static json_t *columns_json(const struct table *table)
{
    static const char *const kinds[COLUMN_KINDS] = {"name",  "integer", "flag",   "seconds",
                                                    "count", "bytes",   "spread", "percent",
                                                    "ratio", "change",  "nested"};
    json_t *list = json_array();
    ARRAY_EACH (column, table->columns) {
        AUTO_FREE char *heading = column->heading ? xstrdup(column->heading) : NULL;
        for (char *at = heading; at && (at = strchr(at, '\n'));)
            *at = ' ';
        if (column->key)
            json_array_append_new(
                list, json_pack("{so so so ss so sb}", "key", text_to_json(column->key), "group",
                                text_to_json(column->group), "heading", text_to_json(heading),
                                "kind", kinds[column->kind], "unit", text_to_json(column->unit),
                                "identity", column->is_identity));
    }
    return list;
}

void write_tables_json(struct json_writer *writer, const char *view, const table_list *tables)
{
    ARRAY_EACH (entry, *tables) {
        struct table *table = *entry;
        if (!table->key || table->is_for_programs)
            continue;
        json_writer_open(writer, NULL, '{');
        json_writer_put_members(
            writer,
            json_pack("{ss so so so so so}", "view", view, "key", text_to_json(table->key), "part",
                      text_to_json(table->part), "title", text_to_json(table->title), "caption",
                      text_to_json(table->caption), "columns", columns_json(table)));
        write_rows_json(writer, "rows", table);
        json_t *notes = json_array();
        if (table->absence)
            json_array_append_new(notes, text_to_json(table->absence));
        ARRAY_EACH (note, table->notes)
            if (!note->is_hint)
                json_array_append_new(notes, text_to_json(note->text));
        json_writer_put(writer, "omitted_rows", whole_number_json((double)table->omitted_rows));
        json_writer_put(writer, "notes", notes);
        json_writer_close(writer, '}');
    }
}

static bool is_listed_under(const struct table *table, const char *name)
{
    size_t length = strlen(name);
    return table->is_listed && strcspn(table->key, ".") == length &&
           strncmp(table->key, name, length) == 0;
}

/* The tables whose keys are `name` and `name.*`, from the first of them on. */
static void write_object(struct json_writer *writer, const char *name, struct table *const *first,
                         struct table *const *end)
{
    json_writer_open(writer, name, '{');
    for (struct table *const *table = first; table < end; table++) {
        if (!is_listed_under(*table, name))
            continue;
        if ((*table)->is_record)
            table_each_row(*table, write_members, writer);
        else if ((*table)->absence)
            json_writer_put(writer, (*table)->key + strlen(name) + 1, json_null());
        else
            write_rows_json(writer, (*table)->key + strlen(name) + 1, *table);
    }
    json_writer_close(writer, '}');
}

void write_listed_tables_json(struct json_writer *writer, const table_list *tables)
{
    struct word_table written = {0};
    ARRAY_EACH (entry, *tables) {
        struct table *table = *entry;
        if (!table->is_listed)
            continue;
        AUTO_FREE char *name = xstrndup(table->key, strcspn(table->key, "."));
        size_t names_before = written.words.count;
        if (word_table_add(&written, name) < names_before)
            continue;
        bool is_object = table->is_record || strchr(table->key, '.');
        if (table->absence)
            json_writer_put(writer, name, json_null());
        else if (is_object)
            write_object(writer, name, entry, tables->items + tables->count);
        else
            write_rows_json(writer, name, table);
    }
    word_table_free(&written);
}
