#include "sampler/hooks/waits.h"

#include <errno.h>
#include <linux/futex.h>

#include "base/table.h"
#include "sampler/core/own_pointers.h"
#include "sampler/core/withdrawal.h"
#include "sampler/hooks/hooks.h"
#include "sampler/signals/interrupted_call.h"
#include "sampler/signals/signal_view.h"

enum { NS_PER_US = 1000 };

/* One call by the program, over all its attempts. */
struct attempts {
    struct waiting_call *call;
    enum timeout_kind timeout;
    long *word; /* the argument that holds the timeout */
    long asked;
    int64_t start_ns;
    struct timespec shortened, left;
};

static long make_call(const struct waiting_call *call)
{
    const long *word = call->words;
    return call->function
               ? call->function(word[0], word[1], word[2], word[3], word[4], word[5])
               : real.syscall(call->number, word[0], word[1], word[2], word[3], word[4], word[5]);
}

/* The program's own SAMPLE_SIGNAL must wait for the call that lets it in. */
static long call_with_mask(const struct waiting_call *call)
{
    if (!mask_is_virtually_blocked(UINT64_MAX) ||
        !(this_thread->paused || action_is_function(&program_actions[SAMPLE_SIGNAL])))
        return make_call(call);
    mask_make_real();
    long result = make_call(call);
    mask_make_virtual();
    return result;
}

static bool has_mask(const struct waiting_call *call)
{
    return call->wait->mask && call->words[call->wait->mask_at];
}

/* The kernel has read the mask already, so it is readable. */
static bool lets_pending_signal_in(const struct waiting_call *call)
{
    long word = call->words[call->wait->mask_at];
    if (call->wait->mask == MASK_ONE_OPEN)
        return pending_signals() & SIGNAL_BIT((int)word);
    const sigset_t *mask = call->wait->mask == MASK_POINTER ? (void *)word : *(void **)word;
    return mask && (pending_signals() & ~mask_bits(mask));
}

static enum timeout_kind timeout_of(const struct waiting_call *call)
{
    enum timeout_kind kind = call->wait->timeout;
    long word = call->words[call->wait->timeout_at];
    if (kind == TIMEOUT_CLOCK_SLEEP)
        return call->words[1] & TIMER_ABSTIME ? TIMEOUT_AS_IS : TIMEOUT_SLEEP;
    if (kind == TIMEOUT_FUTEX)
        kind =
            ((int)call->words[1] & FUTEX_CMD_MASK) == FUTEX_WAIT ? TIMEOUT_TIMESPEC : TIMEOUT_AS_IS;
    if ((kind == TIMEOUT_MILLISECONDS && (int)word <= 0) || (kind == TIMEOUT_TIMESPEC && !word))
        return TIMEOUT_AS_IS;
    return kind;
}

static int64_t left_ns(const struct attempts *attempts, int64_t unit_ns)
{
    int64_t waited = clock_ns(CLOCK_MONOTONIC) - attempts->start_ns;
    return MAX((unsigned)attempts->asked * unit_ns - waited, 0);
}

struct timespec timeout_left(const struct timespec *timeout, int64_t start_ns)
{
    struct timespec left = *timeout, gone = timespec_of(clock_ns(CLOCK_MONOTONIC) - start_ns);
    bool borrows = left.tv_nsec < gone.tv_nsec;
    left.tv_sec -= gone.tv_sec + borrows;
    left.tv_nsec += borrows * NS_PER_SECOND - gone.tv_nsec;
    return left.tv_sec < 0 ? (struct timespec){0} : left;
}

static void shorten_timeout(struct attempts *attempts)
{
    enum timeout_kind kind = attempts->timeout;
    if (kind == TIMEOUT_MILLISECONDS || kind == TIMEOUT_MICROSECONDS) {
        int64_t unit_ns = kind == TIMEOUT_MILLISECONDS ? NS_PER_MS : NS_PER_US;
        *attempts->word = howmany(left_ns(attempts, unit_ns), unit_ns);
    } else if (kind == TIMEOUT_TIMESPEC || kind == TIMEOUT_SLEEP) {
        attempts->shortened = kind == TIMEOUT_SLEEP
                                  ? attempts->left
                                  : timeout_left((void *)attempts->asked, attempts->start_ns);
        *attempts->word = (long)&attempts->shortened;
    }
}

static bool was_interrupted(const struct attempts *attempts, long result)
{
    switch (attempts->call->wait->failure) {
    case FAILS_WITH_ERROR:
        return (int)result == EINTR;
    case FAILS_WITH_MINUS_ONE:
        return (int)result == -1;
    case FAILS_BY_ENDING_EARLY:
        return left_ns(attempts, NS_PER_SECOND) > 0;
    default:
        return (int)result == -1 && *real.errno_location() == EINTR;
    }
}

/* Sets `result`, and returns whether a sample alone has made that a failure. */
static bool attempt(struct attempts *attempts, long *result)
{
    struct waiting_call *call = attempts->call;
    struct call_watch before = call_watch;
    call_watch.is_on = true;
    *result = has_mask(call) ? call_with_mask(call) : make_call(call);
    call_watch.is_on = before.is_on;
    bool ran_handler = call_watch.handlers != before.handlers;
    call->may_be_cut = !ran_handler && call_watch.interruptions != before.interruptions;
    if (call->may_be_cut)
        return was_interrupted(attempts, *result);
    return !ran_handler && call_watch.coincidences != before.coincidences && has_mask(call) &&
           was_interrupted(attempts, *result) && lets_pending_signal_in(call);
}

/* The caller's place for the remainder is written only if the sleep really ends early. */
static long hand_over_remainder(const struct attempts *attempts, struct timespec *place,
                                long result)
{
    if (!place || !was_interrupted(attempts, result))
        return result;
    if (own_pointer_is_writable(place, sizeof *place)) {
        *place = attempts->left;
        return result;
    }
    enum failure_kind failure = attempts->call->wait->failure;
    if (failure != FAILS_WITH_ERRNO)
        return failure == FAILS_WITH_ERROR ? EFAULT : -2;
    return hook_fails_with(EFAULT);
}

/* sleep() takes only whole seconds, so nanosleep() has to finish for it. */
static void go_on_by_nanosleep(struct attempts *attempts)
{
    attempts->left = timespec_of(left_ns(attempts, NS_PER_SECOND));
    *attempts->call = wait_call_of(WAIT_nanosleep, 0, (long)&attempts->left, 0, 0);
    attempts->timeout = TIMEOUT_SLEEP;
}

long wait_through_samples(struct waiting_call *call)
{
    if (!this_thread || sampler_is_withdrawn() || !(samples_can_interrupt() || has_mask(call)))
        return make_call(call);
    enum timeout_kind timeout = timeout_of(call);
    long *word = &call->words[call->wait->timeout_at], result;
    struct attempts attempts = {.call = call, .timeout = timeout, .word = word, .asked = *word};
    struct timespec *remainder = NULL;
    if (timeout == TIMEOUT_SLEEP) {
        remainder = (struct timespec *)word[1];
        word[1] = (long)&attempts.left;
    } else if (timeout != TIMEOUT_AS_IS) {
        attempts.start_ns = clock_ns(CLOCK_MONOTONIC);
    }
    int error = *real.errno_location();
    while (attempt(&attempts, &result)) {
        *real.errno_location() = error;
        if (attempts.timeout == TIMEOUT_SECONDS)
            go_on_by_nanosleep(&attempts);
        shorten_timeout(&attempts);
    }
    if (attempts.timeout != timeout)
        return (int)result ? attempts.left.tv_sec : 0;
    return hand_over_remainder(&attempts, remainder, result);
}
