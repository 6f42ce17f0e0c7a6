/* An experiment merged over its ranks: what every view and format reads. Ranks are added one at a
 * time and then dropped: the call tree is bounded, and only a short summary stays of each rank. */
#pragma once

#include "reports/model/call_tables.h"
#include "reports/model/file_groups.h"
#include "reports/model/overview.h"
#include "reports/model/rank_summaries.h"
#include "reports/model/regions.h"
#include "reports/model/selection.h"
#include "reports/model/thread_table.h"
#include "reports/model/time_table.h"

/* Seconds of the two kinds are never added. With an event selected, they are its counts instead. */
enum clock_kind {
    CLOCK_WALL, /* the main thread's, running or not */
    CLOCK_CPU,  /* of all threads and processes */
    CLOCK_KINDS
};

/* Too few to rank functions by. */
enum { FEW_SAMPLES = 100 };

/* A program's tables: one for each clock, and two of exact times. */
enum { TABLE_REGIONS = CLOCK_KINDS, TABLE_SIDE_REGIONS, TABLE_KINDS };

/* A node of the call tree over functions, inlined ones too. Context 0 is the root above all. */
struct context {
    uint32_t parent;
    uint32_t function;
    uint32_t site;     /* the line that it is at, in a model by line */
    uint32_t charged;  /* the context, at or above it, that gets its time; 0 until that is needed */
    bool is_recursion; /* its function is also further up */
    bool is_cut;
    bool is_small_paths;
    bool is_selected;
    double self[CLOCK_KINDS]; /* sums over ranks */
    /* With each context's time where it is charged. */
    double samples[CLOCK_KINDS];
    struct spread exclusive[CLOCK_KINDS];
    struct spread inclusive[CLOCK_KINDS];
};

struct function_profile {
    bool is_listed; /* it is on a stack, or its calls were counted */
    double samples;
    double calls;
    double serial_seconds; /* that the main thread is charged for it outside OpenMP's regions */
    struct spread self[CLOCK_KINDS];
    struct spread total[CLOCK_KINDS];
    struct spread charged; /* its row of wall time, over the ranks of all programs */
    struct spread waiting; /* the other threads' time off the CPU that is charged to it */
    double events[MAX_COUNTERS];
};

/* The ranks whose main thread runs one program. */
struct program {
    const char *name;
    rank_list ranks;
    struct time_table tables[TABLE_KINDS];
    double other_threads_cpu;
};

/* Where some ranks' main threads were last seen. */
struct position {
    uint32_t context;
    rank_set ranks;
};

/* One rank's time at a context. */
struct rank_amounts {
    bool is_touched;
    double self[CLOCK_KINDS];
    double total[CLOCK_KINDS];
    double exclusive[CLOCK_KINDS];
    double inclusive[CLOCK_KINDS];
};

/* See rank_sums.h. */
struct rank_sums {
    ARRAY(struct rank_amounts) amounts;
    ARRAY(uint32_t) touched;
};

/* Besides a program's tables. */
enum { VALUES_OF_REGIONS = TABLE_KINDS, VALUES_OF_CONTEXTS /* and one more for the other clock */ };

struct rank_value {
    unsigned rank;
    uint32_t subject;
    uint16_t kind;
    uint16_t program;
    double self;
    double total;
};

struct model {
    const char *folder;
    struct selection selection;
    struct catalog catalog;
    struct overview overview;
    ARRAY(struct context) contexts;
    struct map context_numbers;
    bool has_small_paths;
    ARRAY(struct function_profile) profiles; /* by function; may be shorter than the catalog */
    ARRAY(struct program) programs;
    struct time_table lines[CLOCK_KINDS];
    struct region_tree regions;
    double samples;
    double cut_samples;
    struct spread waiting_for_core; /* the main thread's, whatever the filters leave out */
    struct call_tables calls;
    struct file_groups files;
    struct thread_table threads;
    struct rank_summaries summaries;
    ARRAY(struct position) positions; /* of ranks that did not end by themselves */
    double oldest_position_date;

    bool keeps_rank_values; /* at the price of memory for every rank */
    ARRAY(struct rank_value) rank_values;

    /* While ranks are added. */
    ARRAY(struct resolved_stack) resolved;
    struct map resolved_numbers;
    struct rank_sums context_sums;
    struct rank_sums function_sums;
};

struct model model_new(struct name_library *names, const struct groups *groups,
                       const struct selection *selection);
/* In rising order of rank. */
void model_add_rank(struct model *model, unsigned rank, const struct profile *profile);
void model_free(struct model *model);

/* These make the entry if need be. */
struct function_profile *model_profile_of(struct model *model, uint32_t function);
struct program *model_program_named(struct model *model, const char *name);
struct position *model_position_at(struct model *model, uint32_t context);

/* The measure that its amounts are in. */
const struct measure *model_measure(const struct model *model);
/* Whether -g counted the group, or it has calls all the same, as I/O has MPI's. */
bool model_has_calls(const struct model *model, enum call_group group);

/* Fills in the total of each event, and returns that of CPU time. */
double model_totals(const struct model *model, double events[MAX_COUNTERS]);

static inline const struct function *model_function(const struct model *model, uint32_t number)
{
    return &model->catalog.functions.items[number];
}

/* Replaces `path` by the functions from the root down to `context`. */
void model_path_of(const struct model *model, uint32_t context, function_path *path);
