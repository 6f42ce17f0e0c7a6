/* Runs in the signal handler: makes only system calls. */
#include "sampler/signals/interrupted_call.h"

#include <linux/futex.h>

#include "base/system_calls.h"
#include "sampler/core/thread.h"
#include "sampler/signals/signal_view.h"

THREAD_LOCAL volatile struct call_watch call_watch;

/* These never fail with EINTR, whatever the handler's flags. */
static bool always_restarts(const ucontext_t *context, long call)
{
    long operation = (long)arch_call_argument(context, 1) & FUTEX_CMD_MASK;
    if (call == SYS_futex)
        return operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET;
#ifdef SYS_fork
    if (call == SYS_fork || call == SYS_vfork)
        return true;
#endif
    return call == SYS_clone || call == SYS_clone3 || call == SYS_execve || call == SYS_execveat;
}

void interrupted_call_follow(const struct sigaction *action, ucontext_t *context)
{
    long call = action->sa_flags & SA_RESTART ? -1 : arch_restarting_call(context);
    if (call >= 0 && !always_restarts(context, call))
        arch_interrupt_call(context);
}

static void follow_next_handler(ucontext_t *context)
{
    uint64_t due = pending_signals() & ~mask_bits(&context->uc_sigmask);
    for (; due; due &= due - 1) {
        struct sigaction action;
        if (sigaction(__builtin_ctzll(due) + 1, NULL, &action) == 0 &&
            action_is_function(&action)) {
            interrupted_call_follow(&action, context);
            return;
        }
    }
}

/* One that was blocked before a call has ended it: only the call's mask can have let it in. */
static bool can_have_ended_call(const siginfo_t *info, const ucontext_t *context)
{
    return (samples_can_interrupt() && info->si_code != SI_TIMER) ||
           (mask_bits(&context->uc_sigmask) & SIGNAL_BIT(SAMPLE_SIGNAL));
}

void interrupted_call_mend(const siginfo_t *info, ucontext_t *context)
{
    if (arch_restarting_call(context) >= 0)
        follow_next_handler(context);
    else if (call_watch.is_on && arch_call_has_ended(context))
        ++*(can_have_ended_call(info, context) ? &call_watch.interruptions
                                               : &call_watch.coincidences);
}
