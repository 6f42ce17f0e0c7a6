/* Where OpenMP tasks were made. A task often runs after its maker has returned, so the maker's
 * stack is kept as a node of the call tree. All tasks from one place share one origin. */
#pragma once

#include "sampler/calls/call_paths.h"

struct task_origin {
    _Atomic uint64_t identity; /* 0 while the entry is free */
    _Atomic bool is_ready;
    void *body;
    uint32_t node;
    uint32_t annotated_path;
    struct call_path region; /* where the parallel region around it was opened; only with -g */

    /* To recognise recursion. */
    const struct task_origin *parent; /* of the task that made this one; or NULL */
    uint64_t maker;                   /* stands for the functions between that task and this */
    unsigned distinct_makers;         /* of this origin and those above it */
};

static inline struct call_path region_path_of(const struct region_part *part)
{
    return part->origin ? part->origin->region
                        : (struct call_path){.site = part->region->opener_site,
                                             .node = part->region->opener_node};
}

enum { NO_TASK_ORIGIN = -1 };

/* The number of the origin for a task that `caller` is about to make, inside a parallel region.
 * NO_TASK_ORIGIN if there is no room. */
int task_origin_number(struct thread *thread, const struct frame *caller, void *body);
const struct task_origin *task_origin(unsigned number);
