/* The Python frames of a wrapped call. Calls with one native stack can come from any line of a
 * script, so a thread remembers the nodes of its recent calls by both. Safe in signal handlers. */
#pragma once

#include "sampler/core/thread.h"

enum { KNOWN_PYTHON_CALLS = 2048 };

struct python_calls {
    struct {
        uint64_t hash;
        uint32_t node;
    } known[KNOWN_PYTHON_CALLS];
};

/* The node of the whole stack, or `native_node` if that cannot be had. `calls` may be NULL. */
uint32_t python_node_of_call(struct thread *thread, struct python_calls *calls,
                             const struct frame *caller, uint32_t native_node);
