#include "reports/render/cell_text.h"

static int compare_positions(const void *left, const void *right)
{
    const struct column *a = *(const struct column *const *)left;
    const struct column *b = *(const struct column *const *)right;
    return a->position != b->position ? COMPARE(a->position, b->position) : COMPARE(a, b);
}

column_list shown_columns(const struct table *table)
{
    column_list columns = {0};
    ARRAY_EACH (column, table->columns)
        if (column->heading)
            *ARRAY_ADD(columns) = column;
    ARRAY_SORT(columns, compare_positions);
    return columns;
}

static char *names_text(const json_t *list)
{
    char *text = xstrdup("");
    size_t index;
    const json_t *name;
    json_array_foreach (list, index, name)
        if (json_is_string(name))
            text = reconcat(text, text, index ? " < " : "", json_string_value(name), NULL);
    return text;
}

static char *number_text(const struct column *column, const char *unit, double number)
{
    bool is_seconds = unit && strcmp(unit, UNIT_SECONDS) == 0;
    int usual = is_seconds                       ? 6
                : column->kind == COLUMN_PERCENT ? 1
                : column->kind == COLUMN_RATIO   ? 2
                                                 : 0;
    int decimals = column->decimals ? column->decimals : usual;
    if (column->kind == COLUMN_FLAG)
        return xstrdup(number != 0 ? "yes" : "no");
    bool has_plus = column->kind == COLUMN_CHANGE && number >= 0;
    bool has_commas = !decimals && !column->is_bare && column->kind != COLUMN_INTEGER;
    char *digits = has_commas ? count_text(number) : formatted("%.*f", decimals, number);
    bool is_percent = unit && strcmp(unit, UNIT_PERCENT) == 0;
    return reconcat(digits, has_plus ? "+" : "", digits, is_percent && !column->is_bare ? "%" : "",
                    NULL);
}

char *cell_text(const struct table *table, const struct row *row, const struct column *column)
{
    const struct cell *cell = &row->cells[column - table->columns.items];
    if (cell->state == CELL_ABSENT)
        return xstrdup("");
    if (cell->state == CELL_UNKNOWN || (column->hides_zero && cell->number == 0))
        return xstrdup("--");
    if (column->kind == COLUMN_NAME)
        return xstrdup(cell->text);
    if (column->kind == COLUMN_NESTED)
        return names_text(cell->nested);
    char *text = number_text(column, column->unit ? column->unit : row->unit,
                             cell_mean(table, column, cell));
    return cell->is_noise ? reconcat(text, "~", text, NULL) : text;
}
