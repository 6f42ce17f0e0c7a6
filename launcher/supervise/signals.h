/* Makes signals reach the program as if prun were not in between: each of them, once. */
#pragma once

#include <signal.h>
#include <stdint.h>

#include "launcher/supervise/witness.h"

enum signal_meaning {
    SIGNAL_NOTHING,
    SIGNAL_CHILD_CHANGED,
    SIGNAL_FOR_PROGRAM,
};

/* Waits for one until the monotonic clock reaches `deadline_ns`. */
enum signal_meaning signals_await(int64_t deadline_ns, siginfo_t *info);

void signals_pass_on(const struct witness *witness, pid_t program, const siginfo_t *info);
bool signal_asks_to_end(int number);

/* Stops prun if the program has stopped. True if it has ended; it is not yet reaped. */
bool signals_follow_child(const struct witness *witness, pid_t program);
