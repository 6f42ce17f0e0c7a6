#include "reports/compare/change_columns.h"

#include <math.h>

#include "base/text.h"
#include "reports/compare/wording.h"

enum { LONGEST_LISTED_PATH = 64, DECIMALS_OF_SECONDS = 3 };

struct column quantity_column(const struct quantity *quantity, const char *key, const char *heading)
{
    static const enum column_kind kinds[MEASURE_UNITS] = {[MEASURED_IN_SECONDS] = COLUMN_SECONDS,
                                                          [MEASURED_IN_BYTES] = COLUMN_BYTES,
                                                          [MEASURED_IN_COUNTS] = COLUMN_COUNT};
    enum column_kind kind = quantity ? kinds[quantity->unit] : COLUMN_COUNT;
    return (struct column){key, heading, kind, .is_mean = true,
                           .decimals = kind == COLUMN_SECONDS ? DECIMALS_OF_SECONDS : 0};
}

struct column difference_column(const struct quantity *quantity, const char *key,
                                const char *heading)
{
    struct column column = quantity_column(quantity, key, heading);
    column.unit = column.kind == COLUMN_SECONDS ? UNIT_SECONDS
                  : column.kind == COLUMN_BYTES ? UNIT_BYTES
                                                : NULL;
    column.kind = COLUMN_CHANGE;
    return column;
}

void add_change_columns(struct table *table, const struct quantity *quantity)
{
    table_add_column(table, quantity_column(quantity, "base", NULL));
    table_add_column(table, quantity_column(quantity, "new", NULL));
    table_add_column(table, difference_column(quantity, "change", NULL));
    TABLE_COLUMN(table, .key = "percent", .kind = COLUMN_PERCENT);
    table_add_column(table, difference_column(quantity, "low", NULL));
    table_add_column(table, difference_column(quantity, "high", NULL));
    TABLE_COLUMN(table, .key = "significant", .kind = COLUMN_FLAG);
}

void put_change(struct table *table, const struct change *change)
{
    const double numbers[] = {
        change->base, change->now,  change->difference,           change_percent(change),
        change->low,  change->high, change_is_significant(change)};
    TABLE_EACH (number, numbers)
        table_put_number(table, *number);
}

void add_verdict_columns(struct table *table)
{
    TABLE_COLUMN(table, .heading = "Change%");
    TABLE_COLUMN(table, .heading = "Verdict");
}

void put_verdict(struct table *table, const struct change *change, const struct quantity *quantity)
{
    AUTO_FREE char *percent = percent_text(change);
    table_put_text(table, percent);
    table_put_text(table, change_verdict(change, quantity));
    if (change_is_significant(change))
        table->rows.items[table->rows.count - 1].style =
            change->difference > 0 ? STYLE_BAD : STYLE_GOOD;
}

void add_shown_change_columns(struct table *table, const struct quantity *quantity)
{
    table_add_column(table, quantity_column(quantity, NULL, "Base"));
    table_add_column(table, quantity_column(quantity, NULL, "New"));
    table_add_column(table, difference_column(quantity, NULL, "Change"));
    table_add_column(table, quantity_column(quantity, NULL, "+/-"));
    add_verdict_columns(table);
}

void put_shown_change(struct table *table, const struct change *change,
                      const struct quantity *quantity)
{
    table_put_number(table, change->base);
    table_put_number(table, change->now);
    table_put_number(table, change->difference);
    table_put_number(table, change->high - change->difference);
    put_verdict(table, change, quantity);
}

static bool is_list(const struct list_subject *subject, const char *key)
{
    return !subject->view && strcmp(subject->key, key) == 0;
}

static bool has_ids(const struct list_subject *subject)
{
    return subject->is_tree && !is_list(subject, REGIONS_KEY);
}

void add_part_columns(struct table *table, const struct list_subject *subject)
{
    const struct quantity *quantity = &subject->quantity;
    if (subject->view)
        TABLE_COLUMN(table, .key = "row", .kind = COLUMN_NESTED, .is_identity = true);
    else
        TABLE_COLUMN(table, .key = "name", .is_identity = true);
    add_change_columns(table, quantity);
    if (!subject->view && !is_list(subject, REGIONS_KEY)) {
        TABLE_COLUMN(table, .key = "group");
        TABLE_COLUMN(table, .key = "startup", .kind = COLUMN_FLAG);
    }
    if (!subject->view && subject->is_tree)
        TABLE_COLUMN(table, .key = "path", .kind = COLUMN_NESTED, .is_identity = true);
    if (has_ids(subject)) {
        TABLE_COLUMN(table, .key = "id", .kind = COLUMN_INTEGER);
        TABLE_COLUMN(table, .key = "parent", .kind = COLUMN_INTEGER);
    }
    if (is_list(subject, PATHS_KEY)) {
        table_add_column(table, quantity_column(quantity, "base_total", NULL));
        table_add_column(table, quantity_column(quantity, "new_total", NULL));
    }
    if (subject->view || is_list(subject, FUNCTIONS_KEY)) {
        TABLE_COLUMN(table, .key = "label");
        TABLE_COLUMN(table, .key = "place", .is_identity = true);
        TABLE_COLUMN(table, .key = "line", .kind = COLUMN_INTEGER, .is_identity = true);
    }
}

static json_t *path_json(const struct list_change *list, const struct part_change *part)
{
    json_t *path = json_array();
    for (; part && json_array_size(path) < LONGEST_LISTED_PATH;
         part = part->parent ? &list->parts.items[part->parent - 1] : NULL)
        json_array_insert_new(path, 0, text_to_json(part->name));
    return path;
}

void put_part(struct table *table, const struct list_change *list, const struct part_change *part,
              const char *label)
{
    const struct list_subject *subject = list->subject;
    if (subject->view)
        table_put_nested(table, json_loads(part->name, 0, NULL));
    else
        table_put_text(table, part->name);
    put_change(table, &part->change);
    if (!subject->view && !is_list(subject, REGIONS_KEY)) {
        table_put_text(table, part->group);
        table_put_number(table, part->is_startup);
    }
    if (!subject->view && subject->is_tree)
        table_put_nested(table, path_json(list, part));
    if (has_ids(subject)) {
        table_put_number(table, (double)(part - list->parts.items));
        table_put_number(table, part->parent ? (double)part->parent - 1 : NAN);
    }
    if (is_list(subject, PATHS_KEY))
        TABLE_EACH (inclusive, part->inclusive)
            table_put_number(table, *inclusive);
    if (subject->view || (is_list(subject, FUNCTIONS_KEY) && part->shares_name)) {
        table_put_text(table, label);
        table_put_text(table, part->place);
        table_put_number(table, part->line ? (double)part->line : NAN);
    } else if (is_list(subject, FUNCTIONS_KEY)) {
        for (int column = 0; column < 3; column++)
            table_put_absent(table);
    }
}
