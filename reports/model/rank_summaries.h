/* The little that stays of each rank: enough to say which ranks are late, and in what. */
#pragma once

#include "reports/model/catalog.h"

/* A function's wall time on one rank. */
struct summary_row {
    uint32_t function;
    float seconds;
};

struct contention {
    float lost_to_gil;  /* how much sooner its threads could end if they ran side by side */
    float blas_threads; /* that spend much of their time there */
    float blas_workers; /* those of them that the library started */
    float blas_queued;  /* a mean one's wait for a core */
};

struct summary_times {
    float wall;
    float work;    /* the main thread's, outside MPI and with a core */
    float mpi;     /* without MPI_Init and MPI_Finalize */
    float queued;  /* the main thread's wait for a core */
    float held_up; /* the part of `work` that it lost because its other threads had no core */
    float busy_threads;
    float team_size; /* the number of OpenMP's threads */
    /* Their CPU time outside its runtime. */
    float team_busiest;
    float team_mean;
    /* The main thread's wait in the runtime, less what the busiest thread's extra work explains. */
    float in_openmp;
    struct contention contention;
};

struct summary_memory {
    float peak_bytes;
    float limit_bytes; /* the node's or its control group's; 0 if it was not recorded */
};

struct rank_summary {
    uint32_t host; /* an index into `words`, like the next two */
    uint32_t affinity;
    uint32_t memory_cgroup;
    uint32_t program;
    uint32_t first_row;
    uint32_t row_count;
    struct summary_times times;
    struct summary_memory memory;
};

struct rank_summaries {
    ARRAY(struct rank_summary) ranks; /* in the order of the overview's ranks */
    ARRAY(struct summary_row) rows;   /* each rank's largest */
    struct word_table words;
};

/* What the rank's work would take if its threads had all the cores that they want. */
static inline double summary_own_work(const struct summary_times *times)
{
    return MAX((double)times->work - times->held_up, 0);
}

/* Whether a function's time is the job's start or end rather than its work. */
bool is_startup_name(const char *function);

/* Whether it counts as a rank's work. */
bool function_is_work(const struct function *function);

void rank_summaries_free(struct rank_summaries *summaries);
