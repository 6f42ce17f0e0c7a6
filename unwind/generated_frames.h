/* How to leave a frame of generated code: by the unwind table that its maker registered, else by
 * what the code itself shows, else by its frame pointer.
 * Runs in the signal handler. */
#pragma once

#include "shm/generated_code.h"
#include "unwind/walk.h"

/* What the walkers of one process share. */
struct generated_view {
    struct shm *shm;
    _Atomic uint32_t module; /* of its space; 0 until generated_frames_claim() */
    _Atomic uint32_t image;  /* that the space is of; a forked child finds its parent's here */
};

static inline uint32_t generated_module(const struct generated_view *view)
{
    uint32_t module = view->module;
    return module ? module : SPACELESS_MODULE;
}

/* How a walk came to a frame. */
enum arrival {
    ARRIVAL_STOPPED,  /* the thread stands at the frame's pc */
    ARRIVAL_BY_TABLE, /* the pc is that of a return address */
    ARRIVAL_BY_CHAIN, /* likewise, from a frame pointer */
};

enum generated_finding {
    GENERATED_NOT_CODE,
    GENERATED_DEAD_END,
    /* The others come with a rule. */
    GENERATED_CERTAIN,
    GENERATED_TRAMPOLINE, /* of Python's -X perf, which only repeats the name of a Python frame */
    /* These are to be believed only if the walk then reaches the root. */
    GENERATED_FRAMELESS,
    GENERATED_CHAINED,
};

/* `link` is the link register, or 0 if that is not known. */
enum generated_finding generated_frame_rule(struct walker *walker, const struct frame *frame,
                                            enum arrival arrival, uintptr_t link,
                                            struct rule *rule);

/* After a walk that met generated code: gives the thread's process a space if it has none, and
 * makes the stack's frames that space's. */
void generated_frames_claim(struct generated_view *view, const struct shm_thread *thread,
                            struct stack *stack);
