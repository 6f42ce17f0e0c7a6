/* Rows of time, each spread over ranks: by function, or by source line. */
#pragma once

#include "base/map.h"
#include "format/vocabulary.h"
#include "reports/model/spread.h"

struct row {
    uint32_t subject; /* a function; in a table of lines, a site */
    struct spread time;
    double greatest_share; /* of any one rank's total */
    double samples;
    double calls;
    double in_calls; /* of a line: its time in the library functions that it called */
    double events[MAX_COUNTERS];
    bool is_throttled;

    bool is_touched; /* by the rank that is being added */
    double rank_time;
};

struct table {
    ARRAY(struct row) rows;
    struct map row_numbers;
    ARRAY(uint32_t) touched;
    struct row total;
};

/* Both make the row if need be. The pointer lasts until the next row is made. */
struct row *table_row(struct table *table, uint32_t subject);
/* For the last rank so far, whose time goes to `rank_time`. */
struct row *table_touch(struct table *table, uint32_t subject);
void table_end_rank(struct table *table, const rank_list *ranks);
void table_free(struct table *table);

/* Under 1% of the time on every rank, and under `event_share` of every event. */
bool row_is_small(const struct table *table, const struct row *row, double event_share);

typedef ARRAY(const struct row *) row_pointers;
/* The largest first. The caller frees the list. */
row_pointers table_sorted(const struct table *table);
