/* Each thread's time, merged with the same thread of the other ranks: the main thread is 0, and the
 * others are numbered in the order in which they started. */
#pragma once

#include "reports/model/catalog.h"
#include "reports/model/spread.h"

/* This number stands for all further threads, and for those that have no entry of their own. */
enum { OTHER_THREADS = 1024 };

struct thread_row {
    double ranks; /* that have this thread */
    struct spread cpu;
    double kernel;
    double openmp; /* CPU time in the OpenMP runtime: mostly spinning */
    double lifetime;
    double waiting; /* its time off the CPU, as far as that was measured */
    /* Each may be NULL. These two are what the ranks have in common: see catalog_common_word(). */
    const char *name;
    const char *process_name;
    const char *process;   /* its program's name, on the first rank that gives one */
    uint32_t top_function; /* with most of its CPU time; or NO_FUNCTION */
    double top_seconds;
};

struct thread_function {
    uint32_t thread;
    uint32_t function;
    double seconds;
};

struct thread_table {
    ARRAY(struct thread_row) rows;
    struct map function_numbers;
    ARRAY(struct thread_function) functions;
    bool has_selected; /* whether --threads left any */
};

/* These make it if need be. */
struct thread_row *thread_table_row(struct thread_table *table, uint32_t thread);
struct thread_function *thread_table_function(struct thread_table *table, uint32_t thread,
                                              uint32_t function);
/* Once all ranks are in. */
void thread_table_find_top_functions(struct thread_table *table);
void thread_table_free(struct thread_table *table);
