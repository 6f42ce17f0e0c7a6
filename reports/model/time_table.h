/* Rows of a model's amounts, each spread over ranks: by function, or by source line. */
#pragma once

#include "format/sample_periods.h"
#include "format/vocabulary.h"
#include "reports/model/spread.h"

/* Whose amounts. Those of the two kinds are never added. */
enum clock_kind {
    CLOCK_WALL, /* the main thread's: its time, whether it ran or not */
    CLOCK_CPU,  /* those of all threads and processes: their CPU time */
    CLOCK_KINDS
};

struct time_row {
    uint32_t subject; /* a function; in a table of lines, a site */
    struct spread time;
    double greatest_share; /* that it has of the total on any one rank */
    double samples;
    struct period_sums periods;
    double calls;
    double in_calls; /* of a line: its time in the library functions that it called */
    double events[MAX_COUNTERS];
    bool is_throttled;
};

/* What one of as many equal samples as the row is worth would weigh. It must have some. */
static inline double time_row_sample_weight(const struct time_row *row)
{
    return row->time.sum / effective_samples(row->samples, &row->periods);
}

struct time_table {
    ARRAY(struct time_row) rows;
    ARRAY(uint32_t) row_numbers; /* by subject: 1 + its row's index, or 0 */
    struct time_row total;
};

struct time_row *time_table_add_row(struct time_table *table, uint32_t subject);

/* Makes it if need be. The pointer lasts until the next row is made. */
static inline struct time_row *time_table_row(struct time_table *table, uint32_t subject)
{
    uint32_t number = subject < table->row_numbers.count ? table->row_numbers.items[subject] : 0;
    return number ? &table->rows.items[number - 1] : time_table_add_row(table, subject);
}

void time_table_free(struct time_table *table);

/* Under 1% of the time on every rank, and under `event_share` of every event. */
bool time_row_is_small(const struct time_table *table, const struct time_row *row,
                       double event_share);

typedef ARRAY(const struct time_row *) time_rows;
/* The largest first. The caller frees the list. */
time_rows time_table_sorted(const struct time_table *table);
