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
    /* As on the first rank that gives them. Either may be NULL. */
    const char *name;
    const char *process; /* its program's name */
    uint32_t top_function;
    double top_seconds;
    double rank_cpu;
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
    uint32_t *numbers; /* of the threads of the rank that is being added */
};

/* Makes it if need be. */
struct thread_row *thread_table_row(struct thread_table *table, uint32_t thread);
void thread_table_add_function(struct thread_table *table, struct thread_function part);

void thread_table_begin_rank(struct thread_table *table, const struct profile *profile);
void thread_table_add(struct thread_table *table, const struct profile_cell *cell,
                      uint32_t function, bool in_openmp);
void thread_table_end_rank(struct thread_table *table, const rank_list *ranks);
void thread_table_free(struct thread_table *table);
