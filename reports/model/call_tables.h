/* The calls that -g counted, merged over ranks and summed in several ways. Each table is bounded.
 */
#pragma once

#include "reports/model/catalog.h"
#include "reports/model/path_tree.h"
#include "reports/model/spread.h"

enum call_key {
    BY_FUNCTION,
    BY_SITE,
    BY_FILE,
    BY_SAMPLED_SITE, /* on the main thread's stacks: MPI's, and in a window every group's */
    BY_PATH,         /* only calls whose whole stack was recorded */
    BY_STAGE,        /* the heap, divided among the few subtrees of the call tree that own it */
    CALL_KEYS
};

/* Counts are sums over all ranks. */
struct call_row {
    /* These five tell it from the others. */
    enum call_group group;
    uint32_t function; /* that was called; NO_FUNCTION for a stage */
    uint32_t place;    /* one of the catalog's sites, of `files`, or of `paths` (from the root) */
    /* Of a site: the thin wrappers between it and the function, innermost first. One of `paths`. */
    uint32_t through;
    /* While ranks are merged, a call has a row at each of its nearest callers, since it is not yet
     * known which of them are wrappers. This marks all but the last. See merge/wrappers.h. */
    bool has_outer_site;

    /* Another row has the same seconds, so people are not shown this one. MPI-IO is shown as I/O,
     * and neither as MPI nor as the calls that the MPI library makes for it. */
    bool is_repeat;
    double repeated_calls;
    double calls;
    double bytes;
    double live_at_peak;
    double size_bins[SIZE_BINS];
    struct spread time;
    double other_threads_seconds; /* the part of the time that is not the main thread's */
    /* For a parallel region: its threads' work. */
    double busiest_thread;
    double mean_thread;
    double most_threads;
};

struct call_table {
    ARRAY(struct call_row) rows;
    struct map row_numbers;
};

/* A call in the program's code that leads to counted calls of a group. */
struct call_edge {
    enum call_group group;
    uint32_t site;
    uint64_t address; /* tells a function's calls apart where it has no lines; else 0 */
    uint32_t callee;
};

struct call_tables {
    struct call_table by[CALL_KEYS];
    struct word_table files;
    struct path_tree paths;
    ARRAY(struct call_edge) edges; /* whatever the filters leave out */
    struct map edge_numbers;
    bool has_small_paths;    /* there were too many paths, and some count as [small paths] */
    bool has_too_many_sites; /* so that wrappers cannot be looked through */
    bool has_sites_only;     /* a filter on functions met calls that have no stack */
};

/* These make it if need be. The pointer lasts until the table's next row is made. */
struct call_row *call_table_row(struct call_table *table, enum call_group group, uint32_t function,
                                uint32_t place);
struct call_row *call_table_row_like(struct call_table *table, const struct call_row *wanted);
/* The same, but NULL for a site behind wrappers if there are too many sites. */
struct call_row *call_tables_row(struct call_tables *tables, enum call_key key,
                                 const struct call_row *wanted);
/* Adds a row over the same ranks. See spread_join() for what becomes of the time. */
void call_row_join(struct call_row *to, const struct call_row *from, const rank_list *ranks);
void call_table_free(struct call_table *table);

/* A place for BY_FILE. Past a limit, a new file counts under its pattern. */
uint32_t call_tables_file(struct call_tables *tables, const char *path);
void call_tables_add_edge(struct call_tables *tables, struct call_edge edge);
void call_tables_free(struct call_tables *tables);

typedef ARRAY(const struct call_row *) call_rows;
/* One group's rows, the weightiest first. Parallel regions count as a group of their own here. The
 * caller frees the list. */
call_rows call_tables_select(const struct call_tables *tables, enum call_key key,
                             enum call_group group, bool regions);
