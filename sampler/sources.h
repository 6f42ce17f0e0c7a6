/* What signals a thread: a CPU timer of its own, and the perf events that the launcher aims at it.
 * Runs in the signal handler: makes only system calls. */
#pragma once

#include "sampler/thread.h"

/* The kernel's ids for the calling thread's tick-based clocks. */
enum { CLOCK_THREAD_USER = -3, CLOCK_THREAD_USER_AND_KERNEL = -4 };

/* Publishes `slot` and starts the timer. */
void sources_start(struct thread *thread, struct shm_thread *slot);
/* From `first_ns` of CPU time on, it fires at every tick; for 0, never. */
void sources_set_timer(const struct thread *thread, int64_t first_ns);
void sources_delete_timer(struct thread *thread);

/* After a pause returns, no more sample signals are sent to the calling thread. */
void sources_pause(void);
void sources_resume(void);

/* Wakes the launcher, and waits at most `seconds` for it to change `state` from `request`. */
void await_launcher(_Atomic uint32_t *state, uint32_t request, int seconds);

/* Returns the size of the file that the launcher wrote. */
uint64_t await_save(void);

/* These are for a SAMPLE_SIGNAL that has arrived. It can be a sample and the program's at once; the
 * second then rewrites `info` to what the program would have got. */
bool signal_is_sample(const siginfo_t *info);
bool signal_is_for_program(siginfo_t *info);
