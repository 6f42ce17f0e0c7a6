#include "reports/model/thread_table.h"

struct thread_row *thread_table_row(struct thread_table *table, uint32_t thread)
{
    while (table->rows.count <= thread)
        ARRAY_ADD(table->rows)->top_function = NO_FUNCTION;
    return &table->rows.items[thread];
}

struct thread_function *thread_table_function(struct thread_table *table, uint32_t thread,
                                              uint32_t function)
{
    uint32_t *number = map_at(&table->function_numbers, thread, function);
    return ARRAY_NUMBERED(table->functions, number, thread, function, 0);
}

void thread_table_find_top_functions(struct thread_table *table)
{
    ARRAY_EACH (part, table->functions) {
        struct thread_row *row = thread_table_row(table, part->thread);
        if (part->seconds > row->top_seconds) {
            row->top_seconds = part->seconds;
            row->top_function = part->function;
        }
    }
}

void thread_table_free(struct thread_table *table)
{
    free(table->rows.items);
    free(table->functions.items);
    map_free(&table->function_numbers);
}
