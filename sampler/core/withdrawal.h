/* A program can forbid itself system calls or the clock, on pain of death. The sampler then leaves
 * the threads concerned alone: no samples, and hooks that make no system call of their own. */
#pragma once

#include "sampler/core/thread.h"

enum restriction { RESTRICTS_CALLS = 1, RESTRICTS_CLOCK = 2, DISPATCHES_CALLS = 4 };
enum withdrawal { WITHDRAWN_NOWHERE, WITHDRAWN_FROM_SOME, WITHDRAWN_FROM_ALL };

extern _Atomic enum withdrawal withdrawal;

/* New threads inherit restrictions, so those of a restricted thread get no `this_thread`. */
static inline bool sampler_is_withdrawn(void)
{
    enum withdrawal extent = atomic_load_explicit(&withdrawal, memory_order_relaxed);
    return extent && (extent == WITHDRAWN_FROM_ALL || !this_thread || this_thread->restrictions);
}

/* Whether a hook may make system calls of its own and change the sampler's state. */
static inline bool sampler_is_at_work(void)
{
    return !sampler_is_withdrawn() && process_is_current();
}

/* Call before the restriction takes effect. False if the sampler had withdrawn for it already. */
bool withdraw_from_thread(enum restriction restriction);
void withdraw_from_process(void);
/* For a restriction that was lifted, or refused. */
void return_to_thread(enum restriction restriction);
void return_to_process(void);
