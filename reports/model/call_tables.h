/* Calls to wrapped functions, merged over ranks: by function, by call site and by file. */
#pragma once

#include "reports/model/catalog.h"
#include "reports/model/path_tree.h"
#include "reports/model/spread.h"

enum call_key {
    BY_FUNCTION,
    BY_SITE,
    BY_FILE,
    BY_SAMPLED_SITE, /* MPI calls on the main thread's stacks: there without -g too */
    BY_PATH,         /* only calls whose whole stack was recorded */
    BY_STAGE,        /* the heap, divided among the few subtrees of the call tree that own it */
    CALL_KEYS
};

struct call_row {
    enum call_group group;
    uint32_t function;
    uint32_t place; /* one of the catalog's sites, of `files`, or of `paths` (from the root) */
    /* Of a site: the thin wrappers between it and the function, innermost first. One of `paths`. */
    uint32_t through;
    bool is_mpi_io; /* such calls have rows in both groups; people are shown those of CALLS_IO */
    double calls;
    double bytes;
    double live_at_peak;
    double size_bins[SIZE_BINS];
    struct spread time;
    /* For a parallel region: its threads' work, each summed over ranks. */
    double busiest_thread;
    double mean_thread;
    double most_threads;

    bool is_touched; /* by the rank that is being added */
    double rank_seconds;
};

struct call_table {
    ARRAY(struct call_row) rows;
    struct map row_numbers;
    ARRAY(uint32_t) touched;
};

struct call_tables {
    struct call_table by[CALL_KEYS];
    struct word_table files;
    struct path_tree paths;
};

/* Makes it if need be. */
struct call_row *call_table_row(struct call_table *table, enum call_group group, uint32_t function,
                                uint32_t place);

/* `site` is the catalog's for the call's address. Returns the function that was called. */
uint32_t call_tables_add(struct call_tables *tables, struct catalog *catalog,
                         const struct profile_call *call, uint32_t site);
void call_tables_add_sampled(struct call_tables *tables, uint32_t function, uint32_t site,
                             double seconds);
#define SITE_LEFT_OUT UINT32_MAX
/* `sites` has the site of each of the profile's calls, or SITE_LEFT_OUT. */
void call_tables_end_rank(struct call_tables *tables, struct catalog *catalog,
                          const struct profile *profile, const uint32_t *sites,
                          const rank_list *ranks);
void call_tables_free(struct call_tables *tables);

typedef ARRAY(const struct call_row *) call_rows;
/* One group's rows, the weightiest first. Parallel regions count as a group of their own here. */
call_rows call_tables_select(const struct call_tables *tables, enum call_key key,
                             enum call_group group, bool regions);
