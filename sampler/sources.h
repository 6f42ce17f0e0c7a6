/* What signals a thread: a CPU timer of its own, and the perf events that the launcher aims at it.
 * Runs in the signal handler: makes only system calls. */
#pragma once

#include "sampler/thread.h"

/* The kernel's ids for the calling thread's tick-based clocks. */
enum { CLOCK_THREAD_USER = -3, CLOCK_THREAD_USER_AND_KERNEL = -4 };

/* Publishes `slot` and starts the timer. */
void sources_start(struct thread *thread, struct shm_thread *slot);
void sources_delete_timer(struct thread *thread);

/* After a pause returns, no more sample signals are sent to the calling thread. */
void sources_pause(void);
void sources_resume(void);

bool signal_is_sample(const siginfo_t *info);
