/* The whole stack of a wrapped call, as a node of the call tree.
 *
 * A walk depends only on the registers that it starts with and on the stack words that it reads. So
 * each thread remembers those words for its recent walks, and a later call with the same registers
 * only has to compare them. Safe in signal handlers: takes no lock that the program can hold. */
#pragma once

#include "sampler/core/thread.h"

struct call_path {
    uint64_t site; /* the innermost frame that is the program's and not a runtime's */
    uint32_t node; /* 0 while recording is off, and if the tree has no room */
    /* A bit for each enum call_family that has a call in progress on this stack. A signal handler
     * is not inside the call that it interrupted. */
    unsigned inside;
};

/* A call inside one of the families in `unwanted` gets no node. */
struct call_path call_path_of(struct thread *thread, const struct frame *caller, unsigned unwanted);

/* For a thread that takes over the memory of another. */
void call_paths_forget(struct thread *thread);
