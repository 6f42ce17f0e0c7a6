#include "reports/model/time_table.h"

#include <math.h>

struct time_row *time_table_row(struct time_table *table, uint32_t subject)
{
    uint32_t *number = map_at(&table->row_numbers, 0, subject);
    return ARRAY_NUMBERED(table->rows, number, .subject = subject);
}

struct time_row *time_table_touch(struct time_table *table, uint32_t subject)
{
    struct time_row *row = time_table_row(table, subject);
    if (!row->is_touched)
        *ARRAY_ADD(table->touched) = row - table->rows.items;
    row->is_touched = true;
    return row;
}

void time_table_end_rank(struct time_table *table, const rank_list *ranks)
{
    double total = 0;
    ARRAY_EACH (number, table->touched)
        total += table->rows.items[*number].rank_time;
    spread_add(&table->total.time, ranks, total);
    ARRAY_EACH (number, table->touched) {
        struct time_row *row = &table->rows.items[*number];
        spread_add(&row->time, ranks, row->rank_time);
        if (total != 0)
            row->greatest_share = MAX(row->greatest_share, fabs(row->rank_time / total));
        row->rank_time = 0;
        row->is_touched = false;
    }
    table->touched.count = 0;
}

void time_table_free(struct time_table *table)
{
    free(table->rows.items);
    free(table->touched.items);
    map_free(&table->row_numbers);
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
