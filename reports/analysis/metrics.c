/* -O metrics: all that the run measured, and so what --metric can name. */
#include "reports/analysis/measure.h"

static void fill_metrics(struct table *table, const void *context)
{
    const struct overview *overview = &((const struct analysis *)context)->model->overview;
    ARRAY_EACH (measure, overview->measures) {
        struct spread total = spread_over(measure->total, &overview->ranks);
        bool is_named_so = strcmp(measure->label, measure->name) == 0;
        char *label = is_named_so ? xstrdup(measure->name)
                                  : concat(measure->name, ": ", measure->label, NULL);
        table_add_row(table, label)->unit = unit_of_measure(measure);
        table_put_text(table, measure->name);
        table_put_text(table, measure->label);
        table_put_spread(table, &total, &overview->ranks);
        table_put_number(table, total.min);
        table_put_number(table, total.max);
        table_put_text(table, measure_unit_name(measure->unit));
        table_put_number(table, measure->is_exact);
        table_put_number(table, measure->is_scalar);
        table_put_number(table, !measure->is_scalar);
        table_put_number(table, measure->samples);
        table_put_number(table, measure->ranks);
    }
}

void analyse_metrics(const struct analysis *analysis, table_list *tables)
{
    size_t ranks = analysis->model->overview.ranks.count;
    const struct column columns[] = {
        {.key = "name", .is_identity = true},
        {.key = "label"},
        {"total", ranks > 1 ? "Mean" : "Total", COLUMN_SPREAD, .is_sampled = true},
        {.heading = ranks > 1 ? "Min" : NULL, .kind = COLUMN_COUNT, .is_statistic = true},
        {.heading = ranks > 1 ? "Max" : NULL, .kind = COLUMN_COUNT, .is_statistic = true},
        {"unit", "Unit", .kind = COLUMN_NAME},
        {"exact", "Exact", .kind = COLUMN_FLAG},
        {.key = "scalar", .kind = COLUMN_FLAG},
        {.heading = "On Stacks", .kind = COLUMN_FLAG},
        {.key = "samples", .kind = COLUMN_COUNT, .is_statistic = true},
        {.key = "ranks", .kind = COLUMN_COUNT, .is_statistic = true},
    };
    struct table *table = table_new(tables, "metrics", "Metrics", ranks);
    table->caption =
        xstrdup("For one rank. With --metric, any that is on stacks takes time's place");
    table->label_heading = xstrdup("Metric");
    table->is_listed = true;
    TABLE_EACH (column, columns)
        table_add_column(table, *column);
    defer_to(table, fill_metrics, analysis);
}
