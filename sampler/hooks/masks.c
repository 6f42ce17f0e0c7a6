/* Hooks for blocking, sending and awaiting signals. Programs call them from signal handlers. */
#include <errno.h>

#include "sampler/core/own_pointers.h"
#include "sampler/core/triggers.h"
#include "sampler/core/withdrawal.h"
#include "sampler/hooks/hooks.h"
#include "sampler/hooks/waits.h"
#include "sampler/signals/signal_view.h"

static bool has_sample_signal(const sigset_t *set)
{
    return set && own_pointer_is_readable(set, sizeof(uint64_t)) && sigismember(set, SAMPLE_SIGNAL);
}

static int change_mask(__typeof__(hook_sigprocmask) *original, int how, const sigset_t *set,
                       sigset_t *old)
{
    if (!has_sample_signal(set) && !mask_is_virtually_blocked(UINT64_MAX))
        return original(how, set, old);
    mask_make_real();
    int result = original(how, set, old);
    mask_make_virtual();
    return result;
}

int hook_sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    return change_mask(real.sigprocmask, how, set, old);
}

int hook_pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    return change_mask(real.pthread_sigmask, how, set, old);
}

/* libc's older ways to change the mask do not go through sigprocmask's symbol. */
static int change_in_old_way(int (*original)(int), int argument)
{
    mask_make_real();
    int result = original(argument);
    mask_make_virtual();
    return result;
}

int hook_sigblock(int mask)
{
    return change_in_old_way(real.sigblock, mask);
}

int hook_sigsetmask(int mask)
{
    return change_in_old_way(real.sigsetmask, mask);
}

int hook_sighold(int number)
{
    return change_in_old_way(real.sighold, number);
}

int hook_sigrelse(int number)
{
    return change_in_old_way(real.sigrelse, number);
}

/* Samples stay pending where the kernel has blocked the signal, as in a handler. */
int hook_sigpending(sigset_t *set)
{
    int result = real.sigpending(set);
    if (result == 0 && sigismember(set, SAMPLE_SIGNAL) && !sampler_is_withdrawn() &&
        !drop_pending_samples())
        sigdelset(set, SAMPLE_SIGNAL);
    return result;
}

int hook_sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    if (!has_sample_signal(set))
        return real.sigtimedwait(set, info, timeout);
    siginfo_t received;
    struct timespec left;
    int64_t start = timeout && !sampler_is_withdrawn() ? clock_ns(CLOCK_MONOTONIC) : 0;
    mask_make_real();
    int number = real.sigtimedwait(set, &received, timeout);
    while (number == SAMPLE_SIGNAL && !signal_is_for_program(&received)) {
        if (start)
            left = timeout_left(timeout, start);
        number = real.sigtimedwait(set, &received, start ? &left : timeout);
    }
    mask_make_virtual();
    if (number > 0 && info && !own_pointer_is_writable(info, sizeof *info))
        return hook_fails_with(EFAULT);
    if (number > 0 && info)
        *info = received;
    return number;
}

int hook_sigwaitinfo(const sigset_t *set, siginfo_t *info)
{
    return has_sample_signal(set) ? hook_sigtimedwait(set, info, NULL)
                                  : real.sigwaitinfo(set, info);
}

int hook_sigwait(const sigset_t *set, int *number)
{
    if (!has_sample_signal(set))
        return real.sigwait(set, number);
    int received;
    while ((received = hook_sigtimedwait(set, NULL, NULL)) < 0)
        if (*real.errno_location() != EINTR)
            return *real.errno_location();
    *number = received;
    return 0;
}
