/* Makes a call again if a sample failed it, and finishes one that a sample cut short.
 *
 * A counter's interrupt can come late, when the thread has entered a system call. And a tick that
 * is due at the end of a call uses up a mask that held only for that call. The signal's context
 * tells neither the call nor how long it has waited, so both are mended here, around the function.
 * Programs make these calls from signal handlers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "sampler/hooks/wait_table.h"

enum timeout_kind {
    TIMEOUT_AS_IS, /* none, an instant, or one that the call counts down itself */
    TIMEOUT_SECONDS,
    TIMEOUT_MILLISECONDS,
    TIMEOUT_MICROSECONDS,
    TIMEOUT_TIMESPEC,
    TIMEOUT_SLEEP,       /* a timespec, and behind it the place for what is left */
    TIMEOUT_CLOCK_SLEEP, /* the same, with flags before it */
    TIMEOUT_FUTEX,
};

enum mask_kind { MASK_NONE, MASK_POINTER, MASK_POINTER_TO_POINTER, MASK_ONE_OPEN };

enum failure_kind {
    FAILS_WITH_ERRNO,
    FAILS_WITH_ERROR,
    FAILS_WITH_MINUS_ONE,
    FAILS_BY_ENDING_EARLY
};

enum transfer_kind {
    TRANSFER_NONE,
    TRANSFER_READ,
    TRANSFER_READ_VECTOR,
    TRANSFER_WRITE,
    TRANSFER_WRITE_VECTOR,
    TRANSFER_RECEIVE,
    TRANSFER_RECEIVE_CHECKED,
    TRANSFER_RECEIVE_MESSAGE,
    TRANSFER_SEND,
    TRANSFER_SEND_MESSAGE,
    TRANSFER_RANDOM,
    TRANSFER_COPY,
};

struct wait {
    uint8_t timeout, timeout_at;
    uint8_t mask, mask_at;
    uint8_t failure;
    uint8_t transfer, size_at;
};

#define WAIT_ID(name, ...) WAIT_##name,
enum wait_id { SHARED_WAITS(WAIT_ID) FUNCTION_WAITS(WAIT_ID) WAIT_COUNT };

/* All take only integers and pointers, and never look at words beyond their own. */
enum { CALL_WORDS = 6 };
typedef long wait_function(long, long, long, long, long, long);

struct waiting_call {
    const struct wait *wait;
    wait_function *function; /* NULL for syscall(number) */
    long number;
    long words[CALL_WORDS];
    bool may_be_cut; /* set by wait_through_samples() */
};

/* In waits.c. Returns what the call would have returned without samples, or fewer bytes. */
long wait_through_samples(struct waiting_call *call);
struct timespec timeout_left(const struct timespec *timeout, int64_t start_ns);

/* In transfers.c. Returns the bytes that the call has moved in all. */
long transfer_finish(const struct waiting_call *call, long done);

/* In wait_hooks.c. */
struct waiting_call wait_call_of(enum wait_id id, long first, long second, long third, long fourth);
/* NULL if that system call needs no care. */
const struct wait *wait_of_system_call(long number);
long wait_undisturbed(struct waiting_call *call);
