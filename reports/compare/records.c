#include "reports/compare/records.h"

#include <math.h>

/* Far more than any run counts, and small enough that sums of squares stay finite. */
static const double LARGEST_NUMBER = 1e30;

static const json_t *present(const json_t *value)
{
    return json_is_null(value) ? NULL : value;
}

static const json_t *value_at(const json_t *object, const char *dotted_key)
{
    AUTO_FREE char *keys = xstrdup(dotted_key);
    for (char *rest = keys; rest;)
        object = json_object_get(object, strsep(&rest, "."));
    return present(object);
}

static struct table *table_named(const struct report_source *source, const char *key)
{
    if (source->tables)
        ARRAY_EACH (table, *source->tables)
            if ((*table)->is_listed && !(*table)->absence && strcmp((*table)->key, key) == 0)
                return *table;
    return NULL;
}

static void reject(struct report_source *source, const char *what, const char *expected)
{
    if (!source->error)
        source->error = error_new("in '%s', %s is missing or is not %s; make the report anew with "
                                  "prun-report --format json",
                                  source->name, what, expected);
}

void record_reject(const struct record *record, const char *key, const char *expected)
{
    AUTO_FREE char *index =
        record->index == SIZE_MAX ? xstrdup("") : formatted("[%zu]", record->index);
    AUTO_FREE char *what = concat(record->where, index, ".", record->group ? record->group : "",
                                  record->group ? "." : "", key, NULL);
    reject(record->source, what, expected);
}

bool source_has(const struct report_source *source, const char *key)
{
    return table_named(source, key) || value_at(source->objects, key);
}

struct record source_object(struct report_source *source, const char *key)
{
    struct table *table = table_named(source, key);
    if (table && table->is_record) {
        table_keep_rows(table);
        return (struct record){source, key, SIZE_MAX, .table = table, .row = table->rows.items};
    }
    return (struct record){source, key, SIZE_MAX, .item = value_at(source->objects, key)};
}

struct record record_group(const struct record *record, const char *group)
{
    struct record inner = *record;
    inner.group = group;
    inner.item = group ? json_object_get(record->item, group) : record->item;
    return inner;
}

/* Its index; or -1, also if the record is not a table's row. */
static int column_of(const struct record *record, const char *key)
{
    if (!record->table)
        return -1;
    if (!record->group)
        return table_find_column(record->table, key);
    ARRAY_EACH (column, record->table->columns)
        if (column->group && strcmp(column->group, record->group) == 0 &&
            strcmp(column->key, key) == 0)
            return (int)(column - record->table->columns.items);
    return -1;
}

/* NULL unless the record is a table's row, and its cell is known. */
static const struct cell *cell_of(const struct record *record, const char *key)
{
    int column = record->row ? column_of(record, key) : -1;
    return column >= 0 && record->row->cells[column].state == CELL_KNOWN
               ? &record->row->cells[column]
               : NULL;
}

static bool is_of_kind(const struct record *record, const struct cell *cell, enum column_kind kind)
{
    return cell && record->table->columns.items[cell - record->row->cells].kind == kind;
}

bool record_has(const struct record *record, const char *key)
{
    return cell_of(record, key) || present(json_object_get(record->item, key));
}

bool record_knows(const struct record *record, const char *key)
{
    return column_of(record, key) >= 0 || json_object_get(record->item, key);
}

static bool is_usable_number(const json_t *value)
{
    return json_is_number(value) && fabs(json_number_value(value)) <= LARGEST_NUMBER;
}

double record_number(const struct record *record, const char *key)
{
    const struct cell *cell = cell_of(record, key);
    const json_t *value = json_object_get(record->item, key);
    if (cell && !is_of_kind(record, cell, COLUMN_NAME) && !is_of_kind(record, cell, COLUMN_NESTED))
        return cell->number;
    if (is_usable_number(value))
        return json_number_value(value);
    record_reject(record, key, "a number");
    return NAN;
}

double record_spread(const struct record *record, const char *key, enum spread_member member)
{
    static const char *const names[] = {
        [SPREAD_SUM] = "sum", [SPREAD_MEAN] = "mean", [SPREAD_MAX] = "max"};
    const struct cell *cell = cell_of(record, key);
    const json_t *value = json_object_get(json_object_get(record->item, key), names[member]);
    if (is_of_kind(record, cell, COLUMN_SPREAD))
        return member == SPREAD_SUM   ? cell->spread->sum
               : member == SPREAD_MAX ? cell->spread->max
                                      : cell->number;
    if (is_usable_number(value))
        return json_number_value(value);
    AUTO_FREE char *path = concat(key, ".", names[member], NULL);
    record_reject(record, path, "a number");
    return NAN;
}

bool record_flag(const struct record *record, const char *key)
{
    const struct cell *cell = cell_of(record, key);
    const json_t *value = json_object_get(record->item, key);
    if (is_of_kind(record, cell, COLUMN_FLAG))
        return cell->number != 0;
    if (!json_is_boolean(value))
        record_reject(record, key, "true or false");
    return json_is_true(value);
}

const char *record_text(const struct record *record, const char *key)
{
    const struct cell *cell = cell_of(record, key);
    const char *text = is_of_kind(record, cell, COLUMN_NAME)
                           ? cell->text
                           : json_string_value(json_object_get(record->item, key));
    if (!text)
        record_reject(record, key, "text");
    return text ? text : "";
}

const char *record_optional_text(const struct record *record, const char *key)
{
    return record_has(record, key) ? record_text(record, key) : NULL;
}

const json_t *record_nested(const struct record *record, const char *key)
{
    const struct cell *cell = cell_of(record, key);
    return is_of_kind(record, cell, COLUMN_NESTED) ? cell->nested
                                                   : present(json_object_get(record->item, key));
}

struct visit {
    struct record record;
    record_visitor *visitor;
    void *context;
};

static void visit_row(const struct table *table, const struct row *row, void *context)
{
    struct visit *visit = context;
    visit->record.table = table;
    visit->record.row = row;
    visit->record.index = visit->record.number = row->number;
    visit->record.parent = row->parent;
    if (!visit->record.source->error && !row->is_remark)
        visit->visitor(&visit->record, visit->context);
}

struct saved_row {
    double id;
    size_t index;
};

static int compare_ids(const void *left, const void *right)
{
    return COMPARE(((const struct saved_row *)left)->id, ((const struct saved_row *)right)->id);
}

/* Another tool may have sorted or thinned a tree's list, so a parent is found by its id. */
static void visit_saved_rows(struct visit *visit, const json_t *list)
{
    struct record *record = &visit->record;
    size_t count = json_array_size(list);
    bool is_tree = false;
    for (size_t i = 0; i < count; i++)
        is_tree |= present(json_object_get(json_array_get(list, i), "parent")) != NULL;
    AUTO_FREE struct saved_row *rows = xcalloc(count + 1, sizeof *rows);
    for (size_t i = 0; i < count; i++) {
        record->index = i;
        record->item = json_array_get(list, i);
        bool has_id = is_tree && record_has(record, "id");
        rows[i] = (struct saved_row){has_id ? record_number(record, "id") : (double)i, i};
    }
    qsort(rows, count, sizeof *rows, compare_ids);
    for (size_t i = 0; i < count && !record->source->error; i++) {
        record->index = rows[i].index;
        record->item = json_array_get(list, record->index);
        const struct saved_row *above = NULL;
        if (record_has(record, "parent"))
            above = bsearch(&(struct saved_row){.id = record_number(record, "parent")}, rows, i,
                            sizeof *rows, compare_ids);
        record->number = i;
        record->parent = above ? above - rows + 1 : 0;
        visit->visitor(record, visit->context);
    }
}

void source_each_row(struct report_source *source, struct table *table, record_visitor *visitor,
                     void *context)
{
    struct visit visit = {{.source = source, .where = table->key}, visitor, context};
    table_each_row(table, visit_row, &visit);
}

void source_each(struct report_source *source, const char *key, record_visitor *visitor,
                 void *context)
{
    struct visit visit = {{.source = source, .where = key}, visitor, context};
    struct table *table = table_named(source, key);
    const json_t *list = value_at(source->objects, key);
    /* Some languages have one empty container, and write it as an object. */
    bool is_empty = !list || (json_is_object(list) && !json_object_size(list));
    if (table)
        source_each_row(source, table, visitor, context);
    else if (json_is_array(list))
        visit_saved_rows(&visit, list);
    else if (!is_empty)
        reject(source, key, "a list");
}
