#include "reports/analysis/table.h"

#include <assert.h>
#include <math.h>

/* While a deferred table is filled, each finished row goes here and is then dropped. */
struct row_visit {
    row_visitor *visitor;
    void *context;
};

static char *copy_of(const char *text)
{
    return text ? xstrdup(text) : NULL;
}

struct table *table_new(table_list *tables, const char *key, const char *title, size_t ranks)
{
    struct table *table = xmalloc(sizeof *table);
    *table = (struct table){.key = copy_of(key), .title = copy_of(title), .ranks = MAX(ranks, 1)};
    return *ARRAY_ADD(*tables) = table;
}

void tables_add_remark(table_list *tables, const char *sentence)
{
    table_add_note(table_new(tables, NULL, NULL, 1), "%s", sentence);
}

static void drop_rows(struct table *table)
{
    ARRAY_EACH (row, table->rows) {
        ARRAY_EACH (column, table->columns) {
            struct cell *cell = &row->cells[column - table->columns.items];
            if (column->kind == COLUMN_NESTED)
                json_decref(cell->nested);
            else if (column->kind == COLUMN_SPREAD)
                free(cell->spread);
            else
                free(cell->text);
        }
        free(row->cells);
        free(row->label);
    }
    table->rows.count = 0;
}

static void table_free(struct table *table)
{
    drop_rows(table);
    ARRAY_EACH (column, table->columns) {
        const char *texts[] = {column->key, column->heading, column->unit, column->group};
        TABLE_EACH (text, texts)
            free((char *)*text);
    }
    ARRAY_EACH (note, table->notes)
        free(note->text);
    void *blocks[] = {table->key,           table->part,          table->title,
                      table->caption,       table->label_heading, table->absence,
                      table->columns.items, table->rows.items,    table->fill_context,
                      table->notes.items};
    TABLE_EACH (block, blocks)
        free(*block);
    free(table);
}

void tables_free(table_list *tables)
{
    ARRAY_EACH (table, *tables)
        table_free(*table);
    free(tables->items);
    *tables = (table_list){0};
}

void table_add_column(struct table *table, struct column column)
{
    assert(!table->row_count);
    column.key = copy_of(column.key);
    column.heading = copy_of(column.heading);
    column.group = copy_of(column.group);
    column.unit = copy_of(column.kind == COLUMN_SECONDS   ? UNIT_SECONDS
                          : column.kind == COLUMN_BYTES   ? UNIT_BYTES
                          : column.kind == COLUMN_PERCENT ? UNIT_PERCENT
                                                          : column.unit);
    *ARRAY_ADD(table->columns) = column;
}

void table_add_note(struct table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *ARRAY_ADD(table->notes) = (struct table_note){vformatted(format, arguments), false};
    va_end(arguments);
}

void table_add_hint(struct table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *ARRAY_ADD(table->notes) = (struct table_note){vformatted(format, arguments), true};
    va_end(arguments);
}

static void hand_over_rows(struct table *table)
{
    ARRAY_EACH (row, table->rows)
        table->visit->visitor(table, row, table->visit->context);
    drop_rows(table);
}

struct row *table_add_row(struct table *table, char *label)
{
    if (table->visit)
        hand_over_rows(table);
    struct row *row = ARRAY_ADD(table->rows);
    row->label = label;
    row->level = 1;
    row->cells = xcalloc(table->columns.count + 1, sizeof *row->cells);
    row->number = table->row_count++;
    table->next_cell = 0;
    return row;
}

static struct cell *next_cell(struct table *table, bool is_known)
{
    assert(table->rows.count && table->next_cell < table->columns.count);
    struct cell *cell = &table->rows.items[table->rows.count - 1].cells[table->next_cell++];
    cell->state = is_known ? CELL_KNOWN : CELL_UNKNOWN;
    return cell;
}

static enum column_kind last_kind(const struct table *table)
{
    return table->columns.items[table->next_cell - 1].kind;
}

struct cell *table_put_number(struct table *table, double number)
{
    struct cell *cell = next_cell(table, isfinite(number));
    assert(last_kind(table) != COLUMN_NAME && last_kind(table) != COLUMN_SPREAD &&
           last_kind(table) != COLUMN_NESTED);
    cell->number = number;
    return cell;
}

void table_put_text(struct table *table, const char *text)
{
    next_cell(table, text)->text = copy_of(text);
    assert(last_kind(table) == COLUMN_NAME);
}

void table_put_spread(struct table *table, const struct spread *spread, const rank_list *ranks)
{
    struct cell *cell = next_cell(table, spread);
    assert(last_kind(table) == COLUMN_SPREAD);
    if (!spread)
        return;
    struct spread whole = spread_over(*spread, ranks);
    cell->spread = xmemdup(&whole, sizeof whole, sizeof whole);
    cell->number = whole.sum / (double)ranks->count;
}

void table_put_nested(struct table *table, json_t *value)
{
    next_cell(table, value)->nested = value;
    assert(last_kind(table) == COLUMN_NESTED);
}

void table_put_absent(struct table *table)
{
    next_cell(table, false)->state = CELL_ABSENT;
}

struct table *table_of_fields(table_list *tables)
{
    struct table *table = table_new(tables, NULL, NULL, 1);
    table->layout = LAYOUT_FIELDS;
    TABLE_COLUMN(table, .heading = "");
    return table;
}

void table_add_field(struct table *table, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = vformatted(format, arguments);
    va_end(arguments);
    table_add_row(table, xstrdup(label));
    table_put_text(table, text);
}

void table_defer(struct table *table, void (*fill)(struct table *table, const void *context),
                 const void *context, size_t context_size)
{
    table->fill = fill;
    table->fill_context = xmemdup(context, context_size, context_size);
    table->notes_before_fill = SIZE_MAX;
}

/* Forgets what an earlier fill left. */
static void fill_anew(struct table *table)
{
    table->notes_before_fill = MIN(table->notes_before_fill, table->notes.count);
    while (table->notes.count > table->notes_before_fill)
        free(table->notes.items[--table->notes.count].text);
    table->row_count = table->omitted_rows = 0;
    table->fill(table, table->fill_context);
}

void table_each_row(struct table *table, row_visitor *visitor, void *context)
{
    if (!table->fill) {
        ARRAY_EACH (row, table->rows)
            visitor(table, row, context);
        return;
    }
    struct row_visit visit = {visitor, context};
    table->visit = &visit;
    fill_anew(table);
    hand_over_rows(table);
    table->visit = NULL;
}

void table_keep_rows(struct table *table)
{
    if (table->fill)
        fill_anew(table);
    table->fill = NULL;
}

int table_find_column(const struct table *table, const char *key)
{
    ARRAY_EACH (column, table->columns)
        if (column->key && !column->group && strcmp(column->key, key) == 0)
            return (int)(column - table->columns.items);
    return -1;
}

bool column_is_amount(const struct column *column)
{
    return !column->is_statistic &&
           (column->kind == COLUMN_SECONDS || column->kind == COLUMN_COUNT ||
            column->kind == COLUMN_BYTES || column->kind == COLUMN_SPREAD);
}

double cell_mean(const struct table *table, const struct column *column, const struct cell *cell)
{
    return column->is_summed ? cell->number / (double)table->ranks : cell->number;
}
