#include "reports/model/thread_table.h"

static int compare_start(const void *left, const void *right)
{
    const struct profile_thread *a = *(const struct profile_thread *const *)left;
    const struct profile_thread *b = *(const struct profile_thread *const *)right;
    return COMPARE(a->order, b->order);
}

struct thread_row *thread_table_row(struct thread_table *table, uint32_t thread)
{
    while (table->rows.count <= thread)
        ARRAY_ADD(table->rows)->top_function = NO_FUNCTION;
    return &table->rows.items[thread];
}

void thread_table_add_function(struct thread_table *table, struct thread_function part)
{
    uint32_t *number = map_at(&table->function_numbers, part.thread, part.function);
    struct thread_function *sum =
        ARRAY_NUMBERED(table->functions, number, part.thread, part.function, 0);
    double seconds = sum->seconds += part.seconds;
    struct thread_row *row = thread_table_row(table, part.thread);
    if (seconds > row->top_seconds) {
        row->top_seconds = seconds;
        row->top_function = part.function;
    }
}

void thread_table_begin_rank(struct thread_table *table, const struct profile *profile)
{
    ARRAY(const struct profile_thread *) sorted = {0};
    ARRAY_EACH (thread, profile->threads)
        *ARRAY_ADD(sorted) = thread;
    ARRAY_SORT(sorted, compare_start);
    table->numbers = xcalloc(profile->threads.count + 1, sizeof *table->numbers);
    uint32_t last = 0;
    ARRAY_EACH (entry, sorted) {
        const struct profile_thread *thread = *entry;
        last += !(thread->flags & (THREAD_MAIN | THREAD_POOL));
        uint32_t number = thread->flags & THREAD_MAIN   ? 0
                          : thread->flags & THREAD_POOL ? OTHER_THREADS
                                                        : MIN(last, OTHER_THREADS);
        table->numbers[thread - profile->threads.items] = number;
        thread_table_row(table, number)->lifetime += (double)thread->lifetime_ns / 1e9;
    }
    free(sorted.items);
}

void thread_table_add(struct thread_table *table, const struct profile_cell *cell,
                      uint32_t function, bool in_openmp)
{
    if (cell->metric != METRIC_USER && cell->metric != METRIC_KERNEL)
        return;
    uint32_t thread = table->numbers[cell->thread];
    struct thread_row *row = &table->rows.items[thread];
    double seconds = (double)cell->weight / 1e9;
    row->rank_cpu += seconds;
    row->kernel += cell->metric == METRIC_KERNEL ? seconds : 0;
    row->openmp += in_openmp ? seconds : 0;
    thread_table_add_function(table, (struct thread_function){thread, function, seconds});
}

void thread_table_end_rank(struct thread_table *table, const rank_list *ranks)
{
    ARRAY_EACH (row, table->rows) {
        if (row->rank_cpu > 0)
            spread_add(&row->cpu, ranks, row->rank_cpu);
        row->ranks += row->rank_cpu > 0;
        row->rank_cpu = 0;
    }
    free(table->numbers);
    table->numbers = NULL;
}

void thread_table_free(struct thread_table *table)
{
    free(table->rows.items);
    free(table->functions.items);
    map_free(&table->function_numbers);
}
