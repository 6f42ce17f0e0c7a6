/* Hooks for the calls with which a program restricts itself: see withdrawal.h. */
#include <linux/seccomp.h>
#include <sys/prctl.h>

#include "base/system_calls.h"
#include "sampler/core/seccomp_filter.h"
#include "sampler/core/withdrawal.h"
#include "sampler/hooks/hooks.h"

/* PR_SET_SYSCALL_USER_DISPATCH, of Linux 5.11. */
enum { SET_DISPATCH = 59, DISPATCH_OFF = 0 };

struct request {
    enum restriction restriction; /* 0 if the call is none of the sampler's concern */
    bool is_lifted;
    bool is_for_all_threads;
    bool returns_descriptor;
};

static struct request filter_request(long filter, unsigned flags)
{
    /* SECCOMP_FILTER_FLAG_NEW_LISTENER, of Linux 5.0. */
    enum { NEW_LISTENER = 1 << 3 };
    if (!filter || (!sampler_is_withdrawn() && filter_spares_sampler((void *)filter)))
        return (struct request){0};
    return (struct request){.restriction = RESTRICTS_CALLS,
                            .is_for_all_threads = flags & SECCOMP_FILTER_FLAG_TSYNC,
                            .returns_descriptor = flags & NEW_LISTENER};
}

static struct request request_of(long number, int operation, long second, long third)
{
    const struct request strict = {.restriction = RESTRICTS_CALLS}, none = {0};
    if (number == SYS_seccomp)
        return operation == SECCOMP_SET_MODE_FILTER   ? filter_request(third, second)
               : operation == SECCOMP_SET_MODE_STRICT ? strict
                                                      : none;
    switch (operation) {
    case PR_SET_SECCOMP:
        return second == SECCOMP_MODE_FILTER ? filter_request(third, 0) : strict;
    case PR_SET_TSC:
        return (struct request){.restriction = RESTRICTS_CLOCK,
                                .is_lifted = (int)second == PR_TSC_ENABLE};
    case SET_DISPATCH:
        return (struct request){.restriction = DISPATCHES_CALLS,
                                .is_lifted = second == DISPATCH_OFF};
    default:
        return none;
    }
}

long restriction_call(long number, long a0, long a1, long a2, long a3, long a4)
{
    struct request request = request_of(number, (int)a0, a1, a2);
    if (!request.restriction)
        return real.syscall(number, a0, a1, a2, a3, a4, 0);
    bool was_at_work = sampler_is_at_work();
    bool left_thread = !request.is_lifted && withdraw_from_thread(request.restriction);
    bool left_process = request.is_for_all_threads && was_at_work;
    if (left_process)
        withdraw_from_process();
    long result = real.syscall(number, a0, a1, a2, a3, a4, 0);
    /* A filter that one thread cannot take is refused with that thread's id. */
    bool is_granted = result == 0 || (result > 0 && request.returns_descriptor);
    if (is_granted && !request.is_lifted)
        process.shm->notices[NOTICE_RESTRICTED] = true;
    if (left_process && !is_granted)
        return_to_process();
    if (request.is_lifted ? is_granted : left_thread && !is_granted)
        return_to_thread(request.restriction);
    return result;
}

int hook_prctl(int operation, long a1, long a2, long a3, long a4)
{
    if (operation != PR_SET_SECCOMP && operation != PR_SET_TSC && operation != SET_DISPATCH)
        return real.prctl(operation, a1, a2, a3, a4);
    return (int)restriction_call(SYS_prctl, operation, a1, a2, a3, a4);
}
