/* -O counters: events, and what follows from them, for each function. */
#include <math.h>

#include "reports/analysis/cells.h"
#include "reports/model/derived.h"

static const double SMALLEST_SHARE = 0.01;

static void add_row(grid *lines, const struct overview *overview, const derived_metrics *metrics,
                    const struct function *function, const struct time_row *row)
{
    grid_add_cell(lines, formatted("%.6f", row->time.sum));
    for (size_t event = 0; event < overview->events.count; event++)
        if (overview->events.items[event].counting_ranks)
            grid_add_cell(lines, count_text(row->events[event]));
    ARRAY_EACH (metric, *metrics) {
        double value = derived_value(metric, function, row->events, row->time.sum);
        grid_add_cell(lines, isnan(value) ? xstrdup("--") : formatted("%.2f", value));
    }
}

static void print_table(FILE *out, const struct model *model, const struct time_table *table,
                        const derived_metrics *metrics, bool shows_all)
{
    const struct overview *overview = &model->overview;
    grid lines = {0};
    grid_add_line(&lines, -1, xstrdup("Function"));
    grid_add_cell(&lines, xstrdup("CPU Time"));
    ARRAY_EACH (event, overview->events)
        if (event->counting_ranks)
            grid_add_cell(&lines, concat(event->name, event_is_scaled(event) ? "*" : "", NULL));
    ARRAY_EACH (metric, *metrics)
        grid_add_cell(&lines, xstrdup(metric->name));
    grid_add_line(&lines, 0, xstrdup("Total"));
    add_row(&lines, overview, metrics, NULL, &table->total);
    time_rows rows = time_table_sorted(table);
    ARRAY_EACH (row, rows) {
        if (!shows_all && time_row_is_small(table, *row, SMALLEST_SHARE))
            continue;
        const struct function *function = model_function(model, (*row)->subject);
        grid_add_line(&lines, 1, row_label(function));
        add_row(&lines, overview, metrics, function, *row);
    }
    free(rows.items);
    grid_print(out, &lines);
}

void write_counters_view(const struct report *report, const struct view *view)
{
    (void)view;
    FILE *out = report->out;
    const struct model *model = report->model;
    bool has_any = false, has_scaled = false;
    ARRAY_EACH (event, model->overview.events) {
        has_any |= event->counting_ranks > 0;
        has_scaled |= event_is_scaled(event);
    }
    if (!has_any) {
        fputs("\nThis run counted no events; for that, run prun -E EVENT.\n", out);
        return;
    }
    derived_metrics metrics = derived_metrics_of(model);
    ARRAY_EACH (program, model->programs) {
        fputs("\nCounters by Function\nSummed over all threads and ranks; rates are for a second "
              "of CPU time\n\n",
              out);
        print_table(out, model, &program->tables[CLOCK_CPU], &metrics,
                    report->settings->shows_all_rows);
    }
    if (has_scaled)
        fputs("* scaled up, because it had to share a hardware counter.\n", out);
    ARRAY_EACH (metric, metrics)
        if (isnan(metric->correction))
            fprintf(out, "Functions have no %s, since most of its counts are in %s.\n",
                    metric->name, NOT_SAMPLED_NAME);
        else if (fabs(metric->correction - 1) > SMALLEST_SHARE)
            fprintf(out,
                    "Functions' %s is multiplied by %.2f, as if %s were spread like the rest.\n",
                    metric->name, metric->correction, NOT_SAMPLED_NAME);
    free(metrics.items);
}
