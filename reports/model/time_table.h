/* Rows of a model's amounts, each spread over ranks: by function, or by source line. */
#pragma once

#include "base/map.h"
#include "format/vocabulary.h"
#include "reports/model/spread.h"

struct time_row {
    uint32_t subject; /* a function; in a table of lines, a site */
    struct spread time;
    double greatest_share; /* that it has of the total on any one rank */
    double samples;
    double calls;
    double in_calls; /* of a line: its time in the library functions that it called */
    double events[MAX_COUNTERS];
    bool is_throttled;
};

struct time_table {
    ARRAY(struct time_row) rows;
    struct map row_numbers;
    struct time_row total;
};

/* Makes it if need be. The pointer lasts until the next row is made. */
struct time_row *time_table_row(struct time_table *table, uint32_t subject);
void time_table_free(struct time_table *table);

/* Under 1% of the time on every rank, and under `event_share` of every event. */
bool time_row_is_small(const struct time_table *table, const struct time_row *row,
                       double event_share);

typedef ARRAY(const struct time_row *) time_rows;
/* The largest first. The caller frees the list. */
time_rows time_table_sorted(const struct time_table *table);
