#include "reports/render/table_text.h"

#include <ctype.h>

#include "base/text.h"
#include "reports/render/cell_text.h"
#include "reports/render/grid.h"

struct printer {
    FILE *out;
    struct table *table;
    column_list columns;
    size_t printed; /* rows */
    grid lines;     /* for the layouts that must know their widths first */
};

struct layout {
    void (*begin)(struct printer *printer); /* may be NULL, like `end` */
    void (*add_row)(struct printer *printer, const struct row *row);
    void (*end)(struct printer *printer);
};

static char *indented_label(const struct row *row)
{
    AUTO_FREE char *label =
        formatted("%*s%s", 2 * (int)row->indent, "", row->label ? row->label : "");
    return text_printable(label);
}

static const char *label_heading(const struct table *table)
{
    return table->label_heading ? table->label_heading : "";
}

static char *heading_line(const char *heading, bool is_second)
{
    const char *end = strchrnul(heading, '\n');
    return is_second ? xstrdup(end + (*end != '\0')) : xstrndup(heading, end - heading);
}

static void begin_grid(struct printer *printer)
{
    bool has_two_lines = strchr(label_heading(printer->table), '\n');
    ARRAY_EACH (column, printer->columns)
        has_two_lines |= strchr((*column)->heading, '\n') != NULL;
    for (int line = 0; line <= has_two_lines; line++) {
        grid_add_line(&printer->lines, -1, heading_line(label_heading(printer->table), line));
        ARRAY_EACH (column, printer->columns)
            grid_add_cell(&printer->lines, heading_line((*column)->heading, line));
    }
}

static void collect_row(struct printer *printer, const struct row *row)
{
    grid_add_line(&printer->lines, row->level, indented_label(row));
    printer->lines.items[printer->lines.count - 1].style = row->style;
    ARRAY_EACH (column, printer->columns)
        grid_add_cell(&printer->lines, cell_text(printer->table, row, *column));
}

static void end_grid(struct printer *printer)
{
    fputc('\n', printer->out);
    grid_print(printer->out, &printer->lines);
}

static int fixed_width(const struct column *column)
{
    int width = MAX(abs(column->width), (int)text_columns(column->heading));
    return column->width < 0 ? -width : width;
}

/* The row's cells with a space between them; for NULL, the headings. */
static void print_fixed_cells(const struct printer *printer, const struct row *row)
{
    ARRAY_EACH (column, printer->columns) {
        AUTO_FREE char *text =
            row ? cell_text(printer->table, row, *column) : xstrdup((*column)->heading);
        AUTO_FREE char *printable = text_printable(text);
        fprintf(printer->out, "%s%*s", column > printer->columns.items ? " " : "",
                fixed_width(*column), printable);
    }
}

static size_t fixed_cells_width(const struct printer *printer)
{
    size_t width = 0;
    ARRAY_EACH (column, printer->columns)
        width += abs(fixed_width(*column)) + 1;
    return width;
}

static void end_outline(struct printer *printer)
{
    FILE *out = printer->out;
    size_t width = text_columns(label_heading(printer->table));
    ARRAY_EACH (line, printer->lines)
        width = MAX(width, text_columns(line->label));
    width = MIN(width, terminal_room(fixed_cells_width(printer)));
    fprintf(out, "\n%s%-*s ", styled(STYLE_STRONG), (int)width, label_heading(printer->table));
    print_fixed_cells(printer, NULL);
    fprintf(out, "%s\n", styled(STYLE_PLAIN));
    ARRAY_EACH (line, printer->lines) {
        fprintf(out, "%*s", (int)(width - print_fitted(out, line->label, width)), "");
        for (size_t i = 0; i < line->cells.count; i++)
            fprintf(out, " %*s", fixed_width(printer->columns.items[i]), line->cells.items[i]);
        fputc('\n', out);
    }
    grid_free(&printer->lines);
}

static void begin_log(struct printer *printer)
{
    fputc('\n', printer->out);
    print_fixed_cells(printer, NULL);
    fprintf(printer->out, " %s\n", label_heading(printer->table));
}

static void print_log_row(struct printer *printer, const struct row *row)
{
    AUTO_FREE char *label = indented_label(row);
    print_fixed_cells(printer, row);
    fprintf(printer->out, " %s\n", label);
}

static void print_sentence(struct printer *printer, const struct row *row)
{
    AUTO_FREE char *number = formatted("%zu. ", printer->printed + 1);
    print_paragraph(printer->out, number, row->label);
}

static void print_stack(struct printer *printer, const struct row *row)
{
    AUTO_FREE char *label = indented_label(row);
    fprintf(printer->out, "\n  %s:\n", label);
    ARRAY_EACH (column, printer->columns) {
        const struct cell *cell = &row->cells[*column - printer->table->columns.items];
        for (size_t i = 0; (*column)->kind == COLUMN_NESTED && i < json_array_size(cell->nested);
             i++) {
            AUTO_FREE char *name =
                text_printable(json_string_value(json_array_get(cell->nested, i)));
            fprintf(printer->out, "    %s\n", name);
        }
    }
}

static void end_stacks(struct printer *printer)
{
    if (printer->table->notes.count)
        fputc('\n', printer->out);
}

/* A row without a label stands for the lines that are skipped. */
static void print_source_line(struct printer *printer, const struct row *row)
{
    FILE *out = printer->out;
    size_t width = fixed_cells_width(printer);
    if (!row->label) {
        fprintf(out, "%*s\n", (int)width - 1, "...");
        return;
    }
    fputs(styled(row->style), out);
    print_fixed_cells(printer, row);
    fputs(" | ", out);
    print_fitted(out, row->label, terminal_room(width + strlen("| ")));
    fprintf(out, "%s\n", styled(STYLE_PLAIN));
}

static void print_field_row(struct printer *printer, const struct row *row)
{
    AUTO_FREE char *text = cell_text(printer->table, row, printer->columns.items[0]);
    print_field(printer->out, row->label, "%s", text);
}

static const struct layout layouts[LAYOUT_COUNT] = {
    [LAYOUT_GRID] = {begin_grid, collect_row, end_grid},
    [LAYOUT_OUTLINE] = {NULL, collect_row, end_outline},
    [LAYOUT_LOG] = {begin_log, print_log_row, NULL},
    [LAYOUT_SENTENCES] = {NULL, print_sentence, NULL},
    [LAYOUT_STACKS] = {NULL, print_stack, end_stacks},
    [LAYOUT_SOURCE] = {NULL, print_source_line, NULL},
    [LAYOUT_FIELDS] = {NULL, print_field_row, NULL},
};

static void begin_table(struct printer *printer)
{
    const struct table *table = printer->table;
    if (table->title)
        print_title(printer->out, "%s", table->title);
    if (table->caption)
        print_paragraph(printer->out, "", table->caption);
    if (layouts[table->layout].begin)
        layouts[table->layout].begin(printer);
}

static void print_row(const struct table *table, const struct row *row, void *context)
{
    struct printer *printer = context;
    if (row->is_hidden)
        return;
    if (!printer->printed)
        begin_table(printer);
    layouts[table->layout].add_row(printer, row);
    printer->printed++;
}

static void print_rows_and_notes(struct printer *printer)
{
    struct table *table = printer->table;
    if (table->columns.count) {
        table_each_row(table, print_row, printer);
        if (!printer->printed && table->is_left_out_if_empty)
            return;
        if (!printer->printed)
            begin_table(printer);
        if (layouts[table->layout].end)
            layouts[table->layout].end(printer);
    } else {
        fputc('\n', printer->out);
    }
    ARRAY_EACH (note, table->notes)
        print_paragraph(printer->out, "", note->text);
}

void print_tables(FILE *out, const table_list *tables)
{
    ARRAY_EACH (entry, *tables) {
        struct table *table = *entry;
        if (table->is_for_programs)
            continue;
        if (table->absence) {
            fprintf(out, "\n%c%s.\n", toupper((unsigned char)*table->absence), table->absence + 1);
            continue;
        }
        struct printer printer = {.out = out, .table = table, .columns = shown_columns(table)};
        print_rows_and_notes(&printer);
        free(printer.columns.items);
    }
}
