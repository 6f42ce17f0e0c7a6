/* What a thread's CPU timer measures: kernel time always, and user time where there is no perf
 * clock. Runs in the signal handler: makes only system calls. */
#pragma once

#include "sampler/core/thread.h"

/* The time that a signal of the timer stands for. */
struct tick_weights {
    int64_t user_ns;
    int64_t kernel_ns;
};

struct tick_weights ticks_weigh(struct thread *thread);

/* Call after each sample of the perf clock, with its period. */
void ticks_put_off(struct thread *thread, int64_t period_ns);
