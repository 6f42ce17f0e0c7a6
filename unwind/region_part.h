/* What leads a walk from an OpenMP thread's stack on to the code that it works for. The sampler
 * keeps these on the program's stacks, where the recorder reads them too. */
#pragma once

#include "unwind/walk.h"

/* An OpenMP parallel region. It lives on the stack of the thread that opened it, which stands still
 * above `opener` until the region ends. */
struct parallel_region {
    struct frame opener;
    uint32_t opener_node; /* its stack in the call tree; only with -g */
    uint64_t opener_site; /* likewise its call site */
    const struct thread *opening_thread;
    uintptr_t openers_descriptor;    /* its pthread_self() */
    const struct region_part *outer; /* the opener's part in an enclosing region, or NULL */
    uint64_t serial;                 /* among the regions that its thread has opened */
};

/* One thread's part in a region, or a task that it runs. It lives in the frame that calls the
 * region's or the task's function. */
struct region_part {
    const struct parallel_region *region; /* NULL for a task */
    const struct task_origin *origin;     /* NULL for a region */
    uint32_t origin_node;                 /* the stack that made the task */
    uint32_t annotated_path;              /* the annotated region that the opener or maker was in */
};
