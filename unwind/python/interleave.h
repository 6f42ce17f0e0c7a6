/* Puts a thread's Python frames among its native ones. Each group goes right above the native frame
 * of the evaluator that runs it. So the evaluator's many addresses are leaves of the call tree, and
 * do not multiply the Python frames. Runs in the signal handler: calls the rest of this folder. */
#pragma once

#include "unwind/python/reader.h"
#include "unwind/walk.h"

struct python_walk {
    struct shm *shm;
    const struct walker *walker; /* that has just made the native frames, with `stack_pointers` */
    const struct python_interpreter *interpreter;
    struct python_memo *memo;
    struct memory *remote; /* NULL for this process */
    uintptr_t thread_id;   /* these two as in python_chain_of() */
    uintptr_t *last_state;
    unsigned first_frame; /* the earlier ones of the stack are another walk's */
    bool is_opener;       /* of an OpenMP region, so the thread may have gone deeper since */
};

enum python_outcome {
    PYTHON_ABSENT,
    PYTHON_PLACED,
    PYTHON_TORN, /* the stack stays as it was */
};

/* `end` is how the native walk ended. It becomes WALK_CUT if the stack grows too deep. Takes 64 KB
 * of stack. */
enum python_outcome python_interleave(const struct python_walk *walk, enum walk_end *end,
                                      struct stack *stack);

static inline void python_count_outcome(struct shm *shm, enum python_outcome outcome)
{
    if (outcome != PYTHON_ABSENT)
        atomic_fetch_add_explicit(outcome == PYTHON_TORN ? &shm->torn_python_stacks
                                                         : &shm->whole_python_stacks,
                                  1, memory_order_relaxed);
}
