/* What a sample does to a system call that it meets. Runs in the signal handler.
 *
 * A timer's sample waits for the way out of the kernel. If one of the program's signals ends that
 * call, both are due at once, and the kernel takes the sample first. The sampler's handler then
 * decides whether the call restarts. A call that does not restart is left to hooks/waits.h. */
#pragma once

#include <ucontext.h>

#include "sampler/core/process.h"

/* Counts of what has happened on this thread, for a hook to compare around its call. */
struct call_watch {
    bool is_on;
    unsigned handlers;      /* of the program's, as far as they are relayed */
    unsigned interruptions; /* SAMPLE_SIGNALs that may have ended a call */
    unsigned coincidences;  /* those that came at the end of one for another reason */
};

extern THREAD_LOCAL volatile struct call_watch call_watch;

/* For a SAMPLE_SIGNAL that the program does not get. Changes `context` to what the program's own
 * signals alone would have led to. */
void interrupted_call_mend(const siginfo_t *info, ucontext_t *context);
/* Fails a call that is about to restart, unless `action` wants that. */
void interrupted_call_follow(const struct sigaction *action, ucontext_t *context);
