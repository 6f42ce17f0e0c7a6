/* A timer's sample waits for the way out of the kernel. If one of the program's signals ends that
 * system call, both are due at once, and the kernel takes the sample first. The sampler's handler
 * then decides whether the call restarts, and uses up a mask that held only for that call.
 * Runs in the signal handler. */
#pragma once

#include <ucontext.h>

/* Changes `context` to what the program's signal alone would have led to. */
void interrupted_call_mend(ucontext_t *context);
