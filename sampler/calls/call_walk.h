/* Walks the stack of a wrapped call, and lists the stack words that decided the walk.
 * Safe in signal handlers. */
#pragma once

#include "sampler/core/thread.h"

/* A frame needs its return address, its frame pointer and, if it is realigned, a few more. */
enum { MOST_WORDS_IN_FRAME = 16 };

struct stack_word {
    const uint64_t *address;
    uint64_t value;
};

enum call_walk_end {
    CALL_WALK_WHOLE,  /* the frames are the whole stack */
    CALL_WALK_SIGNAL, /* at the frame of a signal */
    CALL_WALK_STUCK,  /* at another frame that it cannot leave */
};

struct call_walk {
    /* Set by the caller. With `may_ask_kernel`, all signals must be blocked and the thread must be
     * on its own stack; the walk can then leave unusual frames and read any stack. */
    bool may_ask_kernel;
    struct stack *stack;
    struct stack_word *words;
    unsigned word_capacity;

    enum call_walk_end end;
    struct frame last; /* where it ended */
    unsigned word_count;
    bool uses_first_fp;
    bool has_interpreter; /* one of the frames that it walked is Python's own */
    unsigned inside;      /* as in struct call_path */
    uint64_t site;        /* 0 if all the frames that it walked are runtimes' */
};

void call_walk_run(struct thread *thread, const struct frame *caller, struct call_walk *walk);

/* The node of the code that opened the thread's OpenMP region or made its task; 0 outside those. */
static inline uint32_t part_origin_node(const struct region_part *part)
{
    return !part ? 0 : part->region ? part->region->opener_node : part->origin_node;
}
