/* -O threads: what each thread did with its time. */
#include <math.h>

#include "reports/analysis/labels.h"
#include "reports/analysis/measure.h"

static void fill_threads(struct table *table, const void *context)
{
    const struct model *model = ((const struct analysis *)context)->model;
    ARRAY_EACH (row, model->threads.rows) {
        size_t number = row - model->threads.rows.items;
        bool is_rest = number == OTHER_THREADS;
        if (row->top_function == NO_FUNCTION)
            continue;
        AUTO_FREE char *name = function_label(model, row->top_function);
        AUTO_FREE char *thread = is_rest ? xstrdup("others") : formatted("%zu", number);
        table_add_row(table, formatted("%s (%.0f%%)", name, 100 * row->top_seconds / row->cpu.sum));
        table_put_number(table, is_rest ? NAN : (double)number);
        table_put_number(table, row->ranks);
        table_put_spread(table, &row->cpu, &model->overview.ranks);
        table_put_number(table, row->kernel);
        table_put_number(table, row->openmp);
        table_put_number(table, row->lifetime);
        table_put_text(table, function_name(model, row->top_function));

        table_put_text(table, thread);
        table_put_number(table, row->cpu.sum / row->ranks);
        table_put_number(table, row->cpu.max);
        table_put_number(table, row->kernel / row->ranks);
        table_put_number(table, row->openmp / row->ranks);
        table_put_number(table, is_rest ? NAN : MAX(row->lifetime - row->cpu.sum, 0) / row->ranks);
    }
}

void analyse_threads(const struct analysis *analysis, table_list *tables)
{
    static const struct column columns[] = {
        {.key = "thread", .kind = COLUMN_INTEGER, .is_identity = true},
        {"ranks", "Ranks", COLUMN_COUNT, .is_statistic = true, .position = 1},
        {.key = "cpu", .kind = COLUMN_SPREAD, .unit = UNIT_SECONDS, .is_sampled = true},
        {.key = "kernel", .kind = COLUMN_SECONDS, .is_summed = true},
        {.key = "openmp", .kind = COLUMN_SECONDS, .is_summed = true, .is_sampled = true},
        {.key = "lifetime", .kind = COLUMN_SECONDS, .is_summed = true},
        {.key = "top_function"},
        /* People see means over only the ranks that have the thread. */
        {.heading = "Thread"},
        {.heading = "CPU Time", .kind = COLUMN_SECONDS},
        {.heading = "Max", .kind = COLUMN_SECONDS, .is_statistic = true},
        {.heading = "Kernel", .kind = COLUMN_SECONDS},
        {.heading = "In OpenMP", .kind = COLUMN_SECONDS},
        {.heading = "Off CPU", .kind = COLUMN_SECONDS},
    };
    struct table *table =
        table_new(tables, "threads", "Threads", analysis->model->overview.ranks.count);
    table->caption =
        xstrdup("In seconds; mean over the ranks that have the thread. Thread 0 is the main one");
    table->label_heading = xstrdup("Most CPU Time In");
    table->is_listed = true;
    TABLE_EACH (column, columns)
        table_add_column(table, *column);
    defer_to(table, fill_threads, analysis);
}
