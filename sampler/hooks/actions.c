/* Hooks for signal handlers and the alternate stack. Programs call them from signal handlers. */
#include <errno.h>

#include "sampler/core/own_pointers.h"
#include "sampler/core/withdrawal.h"
#include "sampler/hooks/hooks.h"
#include "sampler/loader/modules.h"
#include "sampler/signals/signal_view.h"

/* The kernel's, which libc's headers lack or make larger. */
enum { KERNEL_MINSIGSTKSZ = 2048 };
#define KERNEL_SS_AUTODISARM (1U << 31)

/* A child of vfork must not change its parent's. A restricted thread may not ask which it is. */
static bool keeps_view(void)
{
    return sampler_is_withdrawn() || process_is_current();
}

/* By siginterrupt(), for the sample signal. */
static bool signal_interrupts;

int hook_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (number <= 0 || number >= NSIG)
        return real.sigaction(number, action, old);
    struct sigaction remembered = program_actions[number], relayed;
    if (action && keeps_view()) {
        relayed = action_for_kernel(number, action);
        action = &relayed;
        /* The relay has to know a Go library's handlers, which its constructor installs. */
        if (action->sa_sigaction == arch_relay_signal && !sampler_is_withdrawn())
            modules_catch_up();
    }
    /* A sanitizer behind us would put its own handler in front of the samples. */
    int result = (number == SAMPLE_SIGNAL ? sigaction : real.sigaction)(number, action, old);
    if (result == 0 && old)
        action_for_program(number, &remembered, old);
    return result;
}

/* libc's older ways to set a handler do not go through sigaction's symbol. */
static sighandler_t set_handler(__typeof__(hook_signal) *original, int flags, int number,
                                sighandler_t handler)
{
    struct sigaction old;
    if (number == SAMPLE_SIGNAL && handler != SIG_ERR) {
        struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
        if (original == real.signal)
            sigaddset(&action.sa_mask, number);
        hook_sigaction(number, &action, &old);
        return old.sa_handler;
    }
    old.sa_handler = original(number, handler);
    if (old.sa_sigaction == arch_relay_signal)
        old.sa_handler = program_actions[number].sa_handler;
    if (old.sa_handler != SIG_ERR && samples_can_interrupt() && keeps_view())
        action_take_over(number);
    return old.sa_handler;
}

sighandler_t hook_signal(int number, sighandler_t handler)
{
    return set_handler(real.signal, signal_interrupts ? 0 : SA_RESTART, number, handler);
}

sighandler_t hook_sysv_signal(int number, sighandler_t handler)
{
    return set_handler(real.sysv_signal, SA_RESETHAND | SA_NODEFER, number, handler);
}

sighandler_t hook_sigset(int number, sighandler_t handler)
{
    if (number != SAMPLE_SIGNAL)
        return set_handler(real.sigset, 0, number, handler);
    sigset_t only, before;
    sigemptyset(&only);
    sigaddset(&only, number);
    sighandler_t old = handler == SIG_HOLD ? program_actions[number].sa_handler
                                           : set_handler(real.sigset, 0, number, handler);
    hook_sigprocmask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &only, &before);
    return sigismember(&before, number) ? SIG_HOLD : old;
}

int hook_sigignore(int number)
{
    return hook_sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

int hook_siginterrupt(int number, int interrupts)
{
    if (number != SAMPLE_SIGNAL)
        return real.siginterrupt(number, interrupts);
    struct sigaction action = program_actions[number];
    action.sa_flags = interrupts ? action.sa_flags & ~SA_RESTART : action.sa_flags | SA_RESTART;
    signal_interrupts = interrupts;
    return hook_sigaction(number, &action, NULL);
}

static int refusal_of(const stack_t *wanted, bool on_program_stack)
{
    if (!own_pointer_is_readable(wanted, sizeof *wanted))
        return EFAULT;
    unsigned mode = wanted->ss_flags & ~KERNEL_SS_AUTODISARM;
    if (on_program_stack)
        return EPERM;
    if (mode != 0 && mode != SS_DISABLE && mode != SS_ONSTACK)
        return EINVAL;
    return mode != SS_DISABLE && wanted->ss_size < KERNEL_MINSIGSTKSZ ? ENOMEM : 0;
}

/* Samples must not land on the program's alternate stack: it may be tiny, or freed already. */
int hook_sigaltstack(const stack_t *wanted, stack_t *old)
{
    struct thread *thread = this_thread;
    stack_t installed;
    if (!thread || !keeps_view() || sigaltstack(NULL, &installed) != 0 ||
        installed.ss_sp != thread_stack_base(thread))
        return real.sigaltstack(wanted, old);
    stack_t current = thread->program_stack;
    bool on_it = (uintptr_t)&installed - (uintptr_t)current.ss_sp < current.ss_size &&
                 !(current.ss_flags & KERNEL_SS_AUTODISARM);
    int error = wanted ? refusal_of(wanted, on_it) : 0;
    if (error)
        return hook_fails_with(error);
    if (wanted) {
        /* Only the kernel sees the end of a handler, where such a stack is armed again. */
        if ((wanted->ss_flags & KERNEL_SS_AUTODISARM) && !(wanted->ss_flags & SS_DISABLE) &&
            real.sigaltstack(wanted, NULL) != 0)
            return -1;
        thread->program_stack =
            wanted->ss_flags & SS_DISABLE ? (stack_t){.ss_flags = wanted->ss_flags} : *wanted;
        thread->program_stack.ss_flags &= ~SS_ONSTACK;
    }
    if (old && !own_pointer_is_writable(old, sizeof *old))
        return hook_fails_with(EFAULT);
    if (old) {
        *old = current;
        old->ss_flags |= on_it ? SS_ONSTACK : 0;
    }
    return 0;
}
