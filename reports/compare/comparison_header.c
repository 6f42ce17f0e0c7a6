#include "reports/compare/comparison_header.h"

#include "reports/compare/wording.h"

static void add_total(struct table *table, const char *field, const struct total_change *total)
{
    const struct quantity *quantity = &total->first->quantity;
    const struct change *change = &total->change;
    AUTO_FREE char *difference = amount_with_unit(quantity, change->difference);
    AUTO_FREE char *low = amount_text(quantity, change->low);
    AUTO_FREE char *high = amount_with_unit(quantity, change->high);
    AUTO_FREE char *percent = percent_text(change);
    AUTO_FREE char *what =
        is_wall_time(quantity) ? xstrdup("") : concat(quantity->label, " ", NULL);
    table_add_field(table, field, "%s%s%s (%s), between %s%s and %s%s: %s", what,
                    change->difference < 0 ? "" : "+", difference, percent,
                    change->low < 0 ? "" : "+", low, change->high < 0 ? "" : "+", high,
                    change_verdict(change, quantity));
}

table_list comparison_header_tables(const struct comparison *comparison)
{
    table_list header = {0};
    struct table *table = table_of_fields(&header);
    const struct total_change *wall = comparison->matching.totals.items;
    const size_t *runs = comparison->matching.runs;
    for (int is_new = 0; is_new < 2; is_new++)
        table_add_field(table, is_new ? "New:" : "Base:", "%s, %zu run%s, %.3f s",
                        comparison_side(comparison, is_new)->label, runs[is_new],
                        plural((double)runs[is_new]),
                        is_new ? wall->change.now : wall->change.base);
    table_list tables = {0};
    const struct table *differences = add_differences(&tables, comparison);
    ARRAY_EACH (row, differences->rows)
        table_add_field(table, "Differs:", "%s", row->label);
    tables_free(&tables);
    add_total(table, "Wall time:", wall);
    if (comparison->whole != wall)
        add_total(table, "Metric:", comparison->whole);
    ARRAY_EACH (note, comparison->notes)
        table_add_field(table, "Note:", "%s", *note);
    if (MIN(runs[0], runs[1]) < 2)
        table_add_field(table, "Note:",
                        "the intervals assume a quiet machine; to measure its noise, give repeated "
                        "runs as A1,A2,A3");
    return header;
}
