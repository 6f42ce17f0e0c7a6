/* -O threads: what each thread did with its time. */
#include <math.h>

#include "reports/analysis/labels.h"
#include "reports/analysis/measure.h"
#include "reports/analysis/pools.h"

static bool has_waits(const struct model *model)
{
    return measures_find(&model->overview.measures, WAITING_MEASURE);
}

static void put_for_programs(struct table *table, const struct model *model,
                             const struct thread_row *row)
{
    size_t number = row - model->threads.rows.items;
    table_put_number(table, number == OTHER_THREADS ? NAN : (double)number);
    table_put_number(table, row->ranks);
    table_put_spread(table, &row->cpu, &model->overview.ranks);
    table_put_number(table, row->kernel);
    table_put_number(table, row->openmp);
    table_put_number(table, row->lifetime);
    table_put_text(table, function_name(model, row->top_function));
    table_put_number(table, has_waits(model) ? row->waiting : NAN);
    table_put_text(table, row->process);
    table_put_text(table, row->name);
    table_put_text(table, row->process_name);
}

/* Means over only the ranks that have the thread. */
static void put_for_people(struct table *table, const struct model *model,
                           const struct thread_row *row)
{
    size_t number = row - model->threads.rows.items;
    bool is_rest = number == OTHER_THREADS;
    AUTO_FREE char *thread = is_rest ? xstrdup("others") : formatted("%zu", number);
    table_put_text(table, thread);
    table_put_number(table, row->cpu.sum / row->ranks);
    table_put_number(table, row->cpu.max);
    table_put_number(table, row->kernel / row->ranks);
    table_put_number(table, row->openmp / row->ranks);
    table_put_number(table, is_rest ? NAN : MAX(row->lifetime - row->cpu.sum, 0) / row->ranks);
    table_put_text(table, row->process_name ? row->process_name : row->process);
    table_put_text(table, row->name == row->process_name ? NULL : row->name);
}

static void fill_threads(struct table *table, const void *context)
{
    const struct model *model = ((const struct analysis *)context)->model;
    AUTO_LABELS struct labels labels = labels_new(model);
    ARRAY_EACH (row, model->threads.rows)
        labels_show(&labels, row->top_function);
    bool others_wait = false;
    ARRAY_EACH (row, model->threads.rows) {
        if (row->top_function == NO_FUNCTION && row->waiting <= 0)
            continue;
        table_add_row(table, row->top_function == NO_FUNCTION
                                 ? xstrdup("--")
                                 : formatted("%s (%.0f%%)", label_of(&labels, row->top_function),
                                             100 * row->top_seconds / row->cpu.sum));
        put_for_programs(table, model, row);
        put_for_people(table, model, row);
        others_wait |= row > model->threads.rows.items && row->waiting > 0;
    }
    if (others_wait && has_waits(model))
        table_add_hint(table, "--metric " WAITING_MEASURE " shows where the other threads waited.");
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
        {.key = "waiting", .kind = COLUMN_SECONDS, .is_summed = true},
        {.key = "process"},
        {.key = "name"},
        {.key = "process_name"},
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
    bool has_names = false, has_process_names = false;
    ARRAY_EACH (row, analysis->model->threads.rows) {
        has_names |= row->name && row->name != row->process_name;
        has_process_names |= row->process_name != NULL;
    }
    TABLE_COLUMN(table, .heading = has_process_names ? "Process" : NULL, .position = 2);
    TABLE_COLUMN(table, .heading = has_names ? "Name" : NULL, .position = 2);
    defer_to(table, fill_threads, analysis);
    add_pools(analysis, tables);
}
