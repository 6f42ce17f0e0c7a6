#include "reports/grid.h"

#include <ctype.h>

#include "format/text.h"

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
    for (int i = 0; i < width; i++)
        fputc(i < bars ? '|' : stroke, out);
    fputc('\n', out);
}

static void print_line(FILE *out, const struct grid_line *line, const int *widths)
{
    int bars = MAX(line->level, 0);
    for (int i = 0; i < bars; i++)
        fputc('|', out);
    for (size_t i = 0; i < MIN(line->cells.count, MOST_COLUMNS); i++)
        fprintf(out, "%*s | ", widths[i] - (i ? 0 : bars), line->cells.items[i]);
    fprintf(out, "%s\n", line->label);
}

void grid_print(FILE *out, grid *lines)
{
    int widths[MOST_COLUMNS] = {FIRST_COLUMN_WIDTH}, width = RULE_BEYOND_COLUMNS, level = -1;
    ARRAY_EACH (line, *lines)
        for (size_t i = 0; i < MIN(line->cells.count, MOST_COLUMNS); i++)
            widths[i] = MAX(widths[i],
                            (int)strlen(line->cells.items[i]) + (i ? 0 : MAX(line->level, 0) + 1));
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

char *count_text(double count)
{
    AUTO_FREE char *digits = formatted("%.0f", count);
    char *text = xmalloc(2 * strlen(digits) + 1), *out = text;
    for (const char *at = digits; *at; at++) {
        *out++ = *at;
        if (at[1] && strlen(at + 1) % 3 == 0 && isdigit((unsigned char)*at))
            *out++ = ',';
    }
    *out = '\0';
    return text;
}
