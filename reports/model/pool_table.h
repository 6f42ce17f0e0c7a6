/* Threads that belong together: those whose names, and whose processes' names, differ only in their
 * last number. Pools are matched across ranks by those names. */
#pragma once

#include "reports/model/catalog.h"
#include "reports/model/spread.h"

enum pool_kind {
    POOL_MAIN_THREAD,
    POOL_THREADS,         /* the main process's others */
    POOL_PROCESSES,       /* the first threads of other processes */
    POOL_PROCESS_THREADS, /* their others */
    POOL_REST,            /* threads without an entry of their own, and pools past MOST_POOLS */
    POOL_KINDS
};

enum { MOST_POOLS = 1024 };

/* The patterns are the catalog's words, with a * for the last number; or NULL without a name. */
struct pool_key {
    enum pool_kind kind;
    const char *process;
    const char *thread;
};

struct pool {
    struct pool_key key;
    /* What its members' names have in common: see catalog_common_word(). */
    const char *process_name;
    const char *thread_name;
    bool is_named;  /* by the program, and not only after it */
    double threads; /* summed over ranks, like the next */
    double waiting;
    struct spread cpu;
    /* The CPU time of single threads, on any rank. */
    double busiest;
    double idlest;
};

struct pool_table {
    ARRAY(struct pool) rows;
    struct map numbers;
};

/* Makes it if need be. */
struct pool *pool_table_row(struct pool_table *table, struct pool_key key);
/* A key's pattern for that name, which may be NULL. */
const char *pool_pattern_of(struct catalog *catalog, const char *name);
void pool_table_free(struct pool_table *table);
