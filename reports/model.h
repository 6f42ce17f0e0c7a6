/* An experiment merged over its ranks: what every view and format reads. Ranks are added one at a
 * time and then dropped, so memory follows the number of distinct stacks, not of ranks. */
#pragma once

#include "reports/call_tables.h"
#include "reports/overview.h"
#include "reports/thread_table.h"

/* Seconds of the two kinds are never added. */
enum clock_kind {
    CLOCK_WALL, /* the main thread's, running or not */
    CLOCK_CPU,  /* of all threads and processes */
    CLOCK_KINDS
};

/* A node of the call tree over functions, inlined ones too. Context 0 is the root above all. */
struct context {
    uint32_t parent;
    uint32_t function;
    uint32_t charged;  /* 1 + the function whose row gets its time; 0 until that is needed */
    bool is_recursion; /* its function is also further up */
    bool is_cut;
    double self[CLOCK_KINDS]; /* sums over ranks */
};

struct function_profile {
    bool is_listed; /* it is on a stack, or its calls were counted */
    double samples;
    double calls;
    struct spread self[CLOCK_KINDS];
    struct spread total[CLOCK_KINDS];
    double events[MAX_COUNTERS];
};

struct row {
    uint32_t function;
    struct spread time;
    double greatest_share; /* of any one rank's total */
    double samples;
    double calls;
    double events[MAX_COUNTERS];
};

struct table {
    ARRAY(struct row) rows;
    struct map row_numbers;
    struct row total;
};

/* The ranks whose main thread runs one program. */
struct program {
    const char *name;
    rank_list ranks;
    struct table tables[CLOCK_KINDS];
    double other_threads_cpu;
};

/* Where some ranks' main threads were last seen. */
struct position {
    uint32_t context;
    rank_set ranks;
};

struct model {
    const char *folder;
    bool rolls_up;
    struct catalog catalog;
    struct overview overview;
    ARRAY(struct context) contexts;
    struct map context_numbers;
    ARRAY(struct function_profile) profiles; /* by function; may be shorter than the catalog */
    ARRAY(struct program) programs;
    double samples;
    double cut_samples;
    struct call_tables calls;
    struct thread_table threads;
    ARRAY(struct position) positions; /* of ranks that did not end by themselves */
    double oldest_position_date;
    struct merge_scratch *scratch;
};

struct model model_new(const char *folder, const struct groups *groups, bool rolls_up);
/* In rising order of rank. */
void model_add_rank(struct model *model, unsigned rank, const struct profile *profile);
void model_free(struct model *model);

/* Under 1% of the time on every rank, and under `event_share` of every event. */
bool row_is_small(const struct table *table, const struct row *row, double event_share);
/* Fills in the total of each event, and returns that of CPU time. */
double model_totals(const struct model *model, double events[MAX_COUNTERS]);

typedef ARRAY(uint32_t) function_path;
/* Replaces `path` by the functions from the root down to `context`. */
void model_path_of(const struct model *model, uint32_t context, function_path *path);
