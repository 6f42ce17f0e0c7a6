/* -O counters: events, and what follows from them, for each function. */
#include <math.h>

#include "reports/analysis/functions.h"
#include "reports/analysis/labels.h"
#include "reports/analysis/measure.h"
#include "reports/model/derived.h"

static const double SMALLEST_SHARE = 0.01;

struct counted_program {
    struct analysis analysis;
    const struct time_table *times;
};

static void put_cells(struct table *table, const struct overview *overview,
                      const derived_metrics *metrics, const struct function *function,
                      const struct time_row *row)
{
    table_put_text(table, function ? function->name : "Total");
    table_put_number(table, row->time.sum);
    for (size_t event = 0; event < overview->events.count; event++)
        if (overview->events.items[event].counting_ranks)
            table_put_number(table, row->events[event]);
    ARRAY_EACH (metric, *metrics)
        table_put_number(table, derived_value(metric, function, row->events, row->time.sum));
}

static bool is_hidden(const struct counted_program *program, const struct time_row *row)
{
    return !program->analysis.settings->shows_all_rows &&
           time_row_is_small(program->times, row, SMALLEST_SHARE);
}

static void fill_counters(struct table *table, const void *context)
{
    const struct counted_program *program = context;
    const struct model *model = program->analysis.model;
    derived_metrics metrics = derived_metrics_of(model);
    add_total_row(table);
    put_cells(table, &model->overview, &metrics, NULL, &program->times->total);
    time_rows rows = time_table_sorted(program->times);
    AUTO_LABELS struct labels labels = labels_new(model);
    ARRAY_EACH (row, rows)
        if (!is_hidden(program, *row))
            labels_show(&labels, (*row)->subject);
    ARRAY_EACH (row, rows) {
        table_add_row(table, xstrdup(label_of(&labels, (*row)->subject)))->is_hidden =
            is_hidden(program, *row);
        put_cells(table, &model->overview, &metrics, model_function(model, (*row)->subject), *row);
    }
    free(rows.items);
    free(metrics.items);
}

static struct table *add_counters(const struct analysis *analysis, table_list *tables,
                                  const struct program *program, const derived_metrics *metrics)
{
    const struct model *model = analysis->model;
    struct table *table =
        table_new(tables, "counters", "Counters by Function", program->ranks.count);
    table->caption =
        xstrdup("Summed over all threads and ranks; rates are for a second of CPU time");
    table->label_heading = xstrdup("Function");
    name_program(table, model, program);
    add_name_column(table);
    TABLE_COLUMN(table, "cpu_time", "CPU Time", COLUMN_SECONDS, .is_sampled = true);
    ARRAY_EACH (event, model->overview.events) {
        AUTO_FREE char *heading = concat(event->name, event_is_scaled(event) ? "*" : "", NULL);
        if (event->counting_ranks)
            TABLE_COLUMN(table, event->name, heading, COLUMN_COUNT, .unit = event->name,
                         .group = "events", .is_sampled = true);
    }
    ARRAY_EACH (metric, *metrics)
        TABLE_COLUMN(table, metric->name, metric->name, COLUMN_RATIO, .group = "derived");
    struct counted_program context = {*analysis, &program->tables[CLOCK_CPU]};
    table_defer(table, fill_counters, &context, sizeof context);
    return table;
}

static void add_notes(struct table *table, const struct overview *overview,
                      const derived_metrics *metrics)
{
    bool has_scaled = false;
    ARRAY_EACH (event, overview->events)
        has_scaled |= event_is_scaled(event);
    if (has_scaled)
        table_add_note(table, "* scaled up, because it had to share a hardware counter.");
    ARRAY_EACH (metric, *metrics)
        if (isnan(metric->correction))
            table_add_note(table, "Functions have no %s, since most of its counts are in %s.",
                           metric->name, NOT_SAMPLED_NAME);
        else if (fabs(metric->correction - 1) > SMALLEST_SHARE)
            table_add_note(
                table, "Functions' %s is multiplied by %.2f, as if %s were spread like the rest.",
                metric->name, metric->correction, NOT_SAMPLED_NAME);
}

static void add_run_ratios(const struct model *model, table_list *tables,
                           const derived_metrics *metrics)
{
    double totals[MAX_COUNTERS], cpu_seconds = model_totals(model, totals);
    struct table *table = list_new(tables, model, "derived");
    table->is_record = true;
    ARRAY_EACH (metric, *metrics)
        TABLE_COLUMN(table, .key = metric->name, .kind = COLUMN_RATIO);
    table_add_row(table, NULL);
    ARRAY_EACH (metric, *metrics)
        table_put_number(table, derived_value(metric, NULL, totals, cpu_seconds));
}

void analyse_counters(const struct analysis *analysis, table_list *tables)
{
    const struct model *model = analysis->model;
    derived_metrics metrics = derived_metrics_of(model);
    bool has_any = false;
    ARRAY_EACH (event, model->overview.events)
        has_any |= event->counting_ranks > 0;
    struct table *last = NULL;
    ARRAY_EACH (program, model->programs)
        last = has_any ? add_counters(analysis, tables, program, &metrics) : NULL;
    if (last)
        add_notes(last, &model->overview, &metrics);
    if (!has_any)
        table_new(tables, "counters", NULL, 1)->absence =
            xstrdup("this run counted no events; for that, run prun -E EVENT");
    add_function_list(analysis, tables)->is_main = true;
    add_run_ratios(model, tables, &metrics);
    free(metrics.items);
}
