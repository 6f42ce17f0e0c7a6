#include "reports/render/grid.h"

#include "base/text.h"

enum { MOST_COLUMNS = 48, FIRST_COLUMN_WIDTH = 8, RULE_BEYOND_COLUMNS = 14 };

void grid_add_line(grid *lines, int level, char *label)
{
    *ARRAY_ADD(*lines) = (struct grid_line){.level = level, .label = text_printable(label)};
    free(label);
}

void grid_add_cell(grid *lines, char *text)
{
    *ARRAY_ADD(lines->items[lines->count - 1].cells) = text_printable(text);
    free(text);
}

static void print_rule(FILE *out, int bars, char stroke, int width)
{
    width = (int)MIN((size_t)width, terminal_room(0));
    fputs(styled(STYLE_FAINT), out);
    for (int i = 0; i < width; i++)
        fputc(i < bars ? '|' : stroke, out);
    fprintf(out, "%s\n", styled(STYLE_PLAIN));
}

static void print_line(FILE *out, const struct grid_line *line, const int *widths)
{
    size_t used = 0;
    fputs(styled(line->level <= 0 ? STYLE_STRONG : line->style), out);
    for (; (int)used < line->level; used++)
        fputc('|', out);
    for (size_t i = 0; i < MOST_COLUMNS && widths[i]; i++) {
        const char *text = i < line->cells.count ? line->cells.items[i] : "";
        int padding = widths[i] - (i ? 0 : (int)used) - (int)text_columns(text);
        fprintf(out, "%*s%s | ", MAX(padding, 0), "", text);
        used += MAX(padding, 0) + text_columns(text) + strlen(" | ");
    }
    print_fitted(out, line->label, terminal_room(used));
    fprintf(out, "%s\n", styled(STYLE_PLAIN));
}

void grid_print(FILE *out, grid *lines)
{
    int widths[MOST_COLUMNS] = {FIRST_COLUMN_WIDTH}, width = RULE_BEYOND_COLUMNS, level = -1;
    ARRAY_EACH (line, *lines)
        for (size_t i = 0; i < MIN(line->cells.count, MOST_COLUMNS); i++)
            widths[i] = MAX(widths[i], (int)text_columns(line->cells.items[i]) +
                                           (i ? 0 : MAX(line->level, 0) + 1));
    TABLE_EACH (column, widths)
        width += *column ? *column + 3 : 0;
    ARRAY_EACH (line, *lines) {
        if (line->level == 0)
            fputc('\n', out);
        else if (line->level > level)
            print_rule(out, line->level, '-', width);
        else if (line->level < level)
            print_rule(out, line->level + 1, '=', width);
        level = line->level;
        print_line(out, line, widths);
    }
    print_rule(out, 1, '=', width);
    grid_free(lines);
}

void grid_free(grid *lines)
{
    ARRAY_EACH (line, *lines) {
        word_list_free(&line->cells);
        free(line->label);
    }
    free(lines->items);
}
