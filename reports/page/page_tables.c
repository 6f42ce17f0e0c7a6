#include "reports/page/page_tables.h"

#include "base/text.h"
#include "reports/render/cell_text.h"

struct page_table {
    column_list columns;
    json_t *rows;
    size_t most_rows;
    size_t rows_beyond;
    bool is_nested;
};

static void add_row(const struct table *table, const struct row *row, void *context)
{
    struct page_table *page = context;
    if (row->is_hidden)
        return;
    if (json_array_size(page->rows) == page->most_rows) {
        page->rows_beyond++;
        return;
    }
    json_t *texts = json_array(), *values = json_array();
    ARRAY_EACH (column, page->columns) {
        const struct cell *cell = &row->cells[*column - table->columns.items];
        bool is_number = cell->state == CELL_KNOWN && (*column)->kind != COLUMN_NAME &&
                         (*column)->kind != COLUMN_NESTED;
        AUTO_FREE char *text = cell_text(table, row, *column);
        json_array_append_new(texts, text_to_json(text));
        json_array_append_new(values, is_number ? json_real(cell->number) : json_null());
    }
    unsigned indent = row->indent + (unsigned)MAX(row->level - 1, 0);
    page->is_nested |= indent || row->is_remark;
    const char *style = row->style == STYLE_BAD      ? "slower"
                        : row->style == STYLE_GOOD   ? "faster"
                        : row->style == STYLE_FAINT  ? "faint"
                        : row->style == STYLE_STRONG ? "strong"
                        : !row->level                ? "total"
                                                     : "";
    json_array_append_new(page->rows,
                          json_pack("{so si ss so so}", "label",
                                    text_to_json(row->label ? row->label : "..."), "indent", indent,
                                    "style", style, "texts", texts, "values", values));
}

static json_t *notes_json(const struct table *table, size_t rows_beyond)
{
    json_t *notes = json_array();
    if (table->absence)
        json_array_append_new(notes, text_to_json(table->absence));
    if (rows_beyond)
        json_array_append_new(
            notes, json_sprintf("The page has no room for %zu more; CSV has all.", rows_beyond));
    ARRAY_EACH (note, table->notes)
        json_array_append_new(notes, text_to_json(note->text));
    return notes;
}

/* Returns whether it was worth writing. */
static bool write_table(struct json_writer *writer, const char *name, struct table *table,
                        bool is_asked_for, size_t most_rows)
{
    struct page_table page = {.columns = shown_columns(table), .rows = json_array(), most_rows};
    table_each_row(table, add_row, &page);
    json_t *headings = json_array();
    ARRAY_EACH (column, page.columns)
        json_array_append_new(headings, text_to_json((*column)->heading));
    bool is_wanted = json_array_size(page.rows) || (is_asked_for && !table->is_left_out_if_empty);
    bool is_sortable = table->layout == LAYOUT_GRID && !page.is_nested;
    bool is_prose = table->layout == LAYOUT_FIELDS || table->layout == LAYOUT_SENTENCES ||
                    table->layout == LAYOUT_STACKS;
    json_auto_t *item =
        json_pack("{so so so so so so sb sb so so}", "view", text_to_json(name), "key",
                  text_to_json(table->key), "title", text_to_json(table->title), "caption",
                  text_to_json(table->caption), "labelHeading", text_to_json(table->label_heading),
                  "headings", headings, "isSortable", is_sortable, "isProse", is_prose, "rows",
                  page.rows, "notes", notes_json(table, page.rows_beyond));
    if (is_wanted)
        json_writer_put(writer, NULL, json_incref(item));
    free(page.columns.items);
    return is_wanted;
}

void write_page_tables(struct json_writer *writer, const char *name, const table_list *tables,
                       bool is_asked_for, size_t most_rows)
{
    bool follows_table = false;
    ARRAY_EACH (table, *tables) {
        bool is_remark = !(*table)->columns.count && !(*table)->absence;
        if (!(*table)->is_for_programs && (is_asked_for || !(*table)->is_repeat) &&
            (!is_remark || follows_table || is_asked_for))
            follows_table |=
                write_table(writer, name, *table, is_asked_for || is_remark, most_rows);
    }
}
