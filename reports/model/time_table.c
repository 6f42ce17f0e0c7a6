#include "reports/model/time_table.h"

#include <math.h>

struct time_row *time_table_add_row(struct time_table *table, uint32_t subject)
{
    while (table->row_numbers.count <= subject)
        *ARRAY_ADD(table->row_numbers) = 0;
    struct time_row *row = ARRAY_ADD(table->rows);
    row->subject = subject;
    table->row_numbers.items[subject] = table->rows.count;
    return row;
}

void time_table_free(struct time_table *table)
{
    free(table->rows.items);
    free(table->row_numbers.items);
}

bool time_row_is_small(const struct time_table *table, const struct time_row *row,
                       double event_share)
{
    for (int event = 0; event < MAX_COUNTERS; event++)
        if (fabs(row->events[event]) > event_share * fabs(table->total.events[event]))
            return false;
    return row->greatest_share < 0.01;
}

static int compare_by_time(const void *left, const void *right)
{
    const struct time_row *a = *(const struct time_row *const *)left,
                          *b = *(const struct time_row *const *)right;
    return a->time.sum != b->time.sum ? COMPARE(b->time.sum, a->time.sum) : COMPARE(a, b);
}

time_rows time_table_sorted(const struct time_table *table)
{
    time_rows rows = {0};
    ARRAY_EACH (row, table->rows)
        *ARRAY_ADD(rows) = row;
    ARRAY_SORT(rows, compare_by_time);
    return rows;
}
