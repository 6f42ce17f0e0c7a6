/* What a thread was doing, in the few kinds that a run's summary and its efficiency go by. It
 * follows from a stack alone, whatever the filters and the roll-up. */
#pragma once

#include "reports/model/catalog.h"

enum activity {
    ACTIVITY_COMPUTING,
    ACTIVITY_MPI,     /* without MPI-IO, and without MPI's start and end */
    ACTIVITY_THREADS, /* in the OpenMP runtime, or waiting for a lock or a thread */
    ACTIVITY_IO,
    ACTIVITY_GPU_CALLS, /* the host's time in a GPU's libraries */
    ACTIVITY_BLOCKED,   /* for any other reason, as asleep or waiting for a child */
    ACTIVITY_NO_CORE,
    ACTIVITY_STARTUP, /* MPI's start and end, and the time outside the program */
    ACTIVITIES
};

struct doing {
    enum activity activity; /* never ACTIVITY_NO_CORE: that is what it would have done with one */
    bool is_in_runtime;     /* OpenMP's */
    bool is_in_team;        /* in that runtime or in a parallel region */
    bool lacks_core;
    bool is_unplaced; /* it lacked a core, and nothing says where */
};

/* Whether an OpenMP worker's time counts toward its team's efficiency. */
static inline bool doing_is_useful_to_team(const struct doing *doing)
{
    return !doing->is_unplaced && !doing->is_in_runtime && doing->activity != ACTIVITY_STARTUP &&
           doing->activity != ACTIVITY_MPI &&
           (doing->activity != ACTIVITY_BLOCKED || doing->is_in_team);
}

struct model;
struct resolved_stack;

struct doing doing_at(const struct model *model, const struct resolved_stack *stack,
                      bool is_off_cpu);
/* Of the time that tables charge to the function. Never ACTIVITY_BLOCKED. */
enum activity function_activity(const struct model *model, uint32_t function);
