/* The columns of a table of wrapped calls. Programs get all that apply to its group, and people
 * those that the listing names. */
#pragma once

#include "reports/analysis/table.h"
#include "reports/model/model.h"

/* Those with a key are in the order of the JSON and the CSV. */
enum call_column {
    CALL_NO_COLUMN,
    CALL_NAME,
    CALL_CALLS,
    CALL_BYTES,
    CALL_TIME,
    CALL_PATH,
    CALL_CALLER,
    CALL_FILE,
    CALL_LINE,
    CALL_SIZE_BINS,
    CALL_BYTES_PER_SECOND,
    CALL_LIVE_AT_PEAK,
    CALL_THREADS,
    CALL_BUSIEST_THREAD,
    CALL_MEAN_THREAD,
    CALL_THROUGH,
    CALL_STACK,
    CALL_IS_REPEAT,
    CALL_MAX_TIME,
    CALL_BYTES_PER_CALL,
    CALL_MB_PER_SECOND,
    CALL_IDLE,
    CALL_IDLE_PERCENT,
    CALL_BIN, /* and one more for each further size */
    CALL_COLUMNS = CALL_BIN + SIZE_BINS
};

struct call_listing {
    const char *key;
    enum call_group group;
    enum call_key by;
    const char *title; /* NULL if it is only for programs */
    enum call_column shown[SIZE_BINS + 2];
    bool has_regions;    /* OpenMP's parallel regions, in place of calls */
    bool is_summary;     /* the default view has its top rows */
    bool is_main;        /* the view's CSV */
    bool is_for_windows; /* where it stands in for the counts, which have no time axis */
};

/* Whether another table has the row's seconds. */
bool call_is_repeat(const struct model *model, const struct call_listing *listing,
                    const struct call_row *row);

void add_call_columns(struct table *table, const struct call_listing *listing);
void put_call_cells(struct table *table, const struct model *model,
                    const struct call_listing *listing, const struct call_row *row);
