/* What signals a thread: a CPU timer of its own, and the perf events that the launcher aims at it.
 * Runs in the signal handler: makes only system calls. */
#pragma once

#include "sampler/core/thread.h"

/* The kernel's ids for the calling thread's tick-based clocks. */
enum { CLOCK_THREAD_USER = -3, CLOCK_THREAD_USER_AND_KERNEL = -4 };

/* Publishes `slot` and starts the timer. */
void triggers_start(struct thread *thread, struct shm_thread *slot);
/* From `first_ns` of CPU time on, it fires at every tick; for 0, never. */
void triggers_set_timer(const struct thread *thread, int64_t first_ns);
void triggers_delete_timer(struct thread *thread);

/* After a pause returns, no more sample signals are sent to the thread, which may be NULL. */
void triggers_pause(struct thread *thread);
void triggers_resume(struct thread *thread);

/* Wakes the launcher, and waits at most `seconds` for it to change `state` from `request`. */
void await_launcher(_Atomic uint32_t *state, uint32_t request, int seconds);

/* Returns the size of the file that the launcher wrote. */
uint64_t await_save(void);

/* These are for a SAMPLE_SIGNAL that has arrived. It can be a sample and the program's at once; the
 * second then rewrites `info` to what the program would have got. */
bool signal_is_sample(const siginfo_t *info);
bool signal_is_for_program(siginfo_t *info);
void signal_send_again(siginfo_t *info);

/* While SAMPLE_SIGNAL is really blocked. Returns whether one of the program's stays pending. */
bool drop_pending_samples(void);
