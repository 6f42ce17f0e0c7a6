/* Writes a thread's events for the timeline. Runs in the signal handler: makes only system calls.
 */
#pragma once

#include "sampler/core/thread.h"
#include "shm/trace.h"

static inline bool timeline_wants_details(void)
{
    return process.trace &&
           atomic_load_explicit(&process.trace->keeps_details, memory_order_relaxed);
}

/* Events that belong together. Waits for the launcher if there is no room. */
void timeline_add(struct thread *thread, const struct shm_event *events, unsigned count);
/* For the handler: never waits. */
void timeline_add_sample(struct thread *thread, int64_t time_ns, uint32_t node);
