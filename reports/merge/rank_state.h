/* One rank on its way into a model. Its amounts are first summed here, so that each of the model's
 * spreads takes one value from it. The memory serves one rank after another. */
#pragma once

#include "reports/merge/context_sums.h"
#include "reports/merge/rank_measures.h"
#include "reports/model/contexts.h"
#include "reports/model/thread_identity.h"

/* A thread's seconds, whatever the filters leave out. */
struct thread_contention {
    double waiting_for_gil;
    double waiting_for_core;
    double in_blas;
    bool calls_blas; /* from the program's code */
};

/* One of the profile's threads. */
struct thread_use {
    struct thread_identity identity; /* whose number is that in the model's table of threads */
    enum thread_class class;
    bool is_selected;
    double selected_cpu; /* the seconds that the filters leave, like the next */
    double selected_waiting;
    /* Its CPU time, whatever the filters leave out. */
    double all;
    double useful; /* outside OpenMP's runtime */
    bool is_in_team;
    bool is_worker; /* of the main thread's OpenMP team */
    struct thread_contention contention;
};

/* What was sampled in a region, where regions have no exact amounts. */
struct region_sample {
    uint32_t region; /* the model's */
    uint32_t thread; /* as in struct region_time */
    double amount;
};

struct region_amounts {
    bool is_entered;
    double self;
    double total;
};

struct rank_region {
    struct region_amounts shown; /* of the main thread, or else of the longest */
    struct region_amounts all_threads;
    double calls;
};

struct rank_file_group {
    double seconds[IO_KINDS];
};

/* A rank's sampled seconds in the run or in a region. All but the last are the main thread's. */
struct stretch_times {
    double useful;
    double in_runtime; /* OpenMP's */
    double mpi;
    double startup;
    double workers_useful;
};

struct clock_amounts {
    double on[CLOCK_KINDS];
};

struct numbered_rule {
    uint32_t measure; /* an index into the overview's */
    struct measure_rule rule;
};

struct function_amount {
    uint32_t measure;
    uint32_t function;
    double amount;
};

typedef SPARSE(double) sparse_amounts;

struct rank_devices {
    uint32_t calls_metric; /* UINT32_MAX if the rank lacks it, like the next two */
    uint32_t bytes_metric;
    uint32_t idle_metric;
    double direction_seconds[WORK_KERNEL];
    sparse_amounts kernel_seconds; /* by row of the model's list, like the next */
    sparse_amounts site_seconds;
    SPARSE(struct device_seconds {
        double work;
        double idle;
        double charged_idle;
    })
    functions;
};

struct rank_state {
    struct model *model;
    const struct profile *profile;
    struct program *program;
    struct measure_rule measure; /* the model's, on this rank */
    uint32_t waiting_metric;     /* that has the other threads' waits; or 0 */
    bool has_python;
    event_factors factors;
    size_t module_count;
    uint32_t *modules;  /* the catalog's index for each of the profile's module numbers */
    uint32_t *resolved; /* the model's stack for each of its node numbers; 0 until it is needed */
    uint32_t *regions;  /* the model's for each of its region numbers */
    struct thread_use *uses;
    struct doing *doings; /* for each of its cells; all zeros for one that is no thread's time */

    ARRAY(uint32_t) charged_functions; /* for each of its cells */

    double team_size; /* 0 without OpenMP workers */
    double waiting_for_core;
    double unsampled_others_cpu;
    double main_events[MAX_COUNTERS];
    ARRAY(struct region_sample) region_samples;
    struct context_sums sums;
    /* These go by the index of a row in the model. */
    sparse_amounts tables[TABLE_KINDS];
    sparse_amounts lines[CLOCK_KINDS];
    sparse_amounts loops[CLOCK_KINDS];
    sparse_amounts call_seconds[CALL_KEYS];
    sparse_amounts thread_cpu;
    sparse_amounts function_waits;
    SPARSE(struct rank_region) region_sums;
    SPARSE(struct region_amounts) thread_regions; /* of the thread that is being added */
    SPARSE(struct rank_file_group) file_groups;
    SPARSE(struct stretch_times) stretches; /* by region */
    SPARSE(struct clock_amounts) module_amounts;
    SPARSE(struct clock_amounts) library_amounts;

    struct rank_devices devices;

    /* For the breakdown. */
    ARRAY(struct numbered_rule) rules; /* of all its measures that hang on stacks */
    size_t next_epoch_weight;
    ARRAY(struct function_amount) function_amounts;
    struct map function_amount_numbers;

    /* See call_routes.h. They last for as long as the model's resolved stacks. */
    ARRAY(struct call_route) routes;
    struct map route_numbers;
    unsigned routes_generation;
};

/* The stack at one of the profile's nodes. This may fold the call tree, which makes earlier
 * contexts' numbers stale. */
struct resolved_stack *rank_stack_at(struct rank_state *rank, uint32_t node);

/* Whether the thread that calls and region times name so is selected. */
bool rank_selects_thread(const struct rank_state *rank, uint32_t thread);
/* Adds a counter's count to the events that it is a term of. */
void rank_count_events(const struct rank_state *rank, double *sums, unsigned counter, double count);
/* Adds to the exact number of a function's calls. */
void rank_count_calls_in_profile(struct rank_state *rank, uint32_t function, double calls);
/* The same, and in the program's tables too. Thread 0 is the main one. */
void rank_count_calls(struct rank_state *rank, uint32_t function, uint32_t thread, double calls);

/* Adds to the rank's amount in a row of one of its program's tables, which is made if need be. */
struct time_row *rank_add_to_row(struct rank_state *rank, int table, uint32_t function,
                                 double amount);
/* Charges an amount of the model's measure to a complete stack: in the call tree, and in the tables
 * of functions and lines. Returns the function's row. */
struct time_row *rank_charge(struct rank_state *rank, const struct resolved_stack *stack,
                             enum clock_kind clock, double amount, double samples);
/* Adds to the rank's time in a row of calls. NULL if the table has no room for such a row. */
struct call_row *rank_add_to_calls(struct rank_state *rank, enum call_key key,
                                   const struct call_row *wanted, double seconds);
