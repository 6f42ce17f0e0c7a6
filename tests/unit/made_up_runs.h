/* Runs that follow a script through time, sampled with all the noise that chance can give. */
#pragma once

#include "reports/model/model.h"

enum task {
    SOLVE,
    SMOOTH,
    REFINE,
    ASSEMBLE,
    READ_INPUT,
    WRITE_OUTPUT,
    IN_MPI_INIT,
    IN_ALLREDUCE,
    WITHOUT_CORE,
    TASKS
};

extern const char *const task_names[TASKS];

struct moment {
    unsigned rank;
    unsigned ranks;
    double seconds;  /* since the start */
    double progress; /* from 0 to 1 */
    double luck;     /* drawn from 0 to 1 for each sample */
};

struct scripted_run {
    enum task (*script)(struct moment now);
    unsigned ranks;
    double seconds;
    double (*megabytes)(struct moment now); /* may be NULL */
    bool has_unlike_epochs;                 /* those of odd ranks are twice as long */
    bool runs_on_a_worker;                  /* while the main thread waits for it */
};

/* Each host has four ranks, and this much memory. */
#define MADE_UP_NODE_BYTES 16e9

struct profile scripted_rank(const struct scripted_run *run, unsigned rank, unsigned seed);
/* A finished one. */
struct model scripted_model(const struct scripted_run *run, unsigned seed);
