/* Runs in signal handlers: makes only system calls. */
#include "sampler/signals/signal_view.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "base/table.h"
#include "sampler/core/triggers.h"
#include "sampler/core/withdrawal.h"

#define SAMPLE_BIT SIGNAL_BIT(SAMPLE_SIGNAL)

struct sigaction program_actions[NSIG];

static THREAD_LOCAL struct {
    bool blocked;
    /* Masks also change where no hook sees it: siglongjmp, the end of a handler, Go's own system
     * calls. The belief holds only while the signals that were blocked with it still are. */
    uint64_t blocked_with;
    pid_t made_real_in_child;
} belief;

bool action_is_function(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* The kernel would run it on the sampler's alternate stack; or hooks/waits.h must know of it. */
static bool needs_relay(const struct sigaction *action)
{
    return action_is_function(action) && action->sa_sigaction != arch_relay_signal &&
           ((action->sa_flags & SA_ONSTACK) || samples_can_interrupt());
}

struct sigaction action_for_kernel(int number, const struct sigaction *action)
{
    struct sigaction relayed = *action;
    if (number == SAMPLE_SIGNAL) {
        /* Where samples never interrupt a system call, the program's choice of restarting holds. */
        bool follows_program = action_is_function(action) && !samples_can_interrupt();
        relayed.sa_flags =
            SA_ONSTACK | (follows_program ? action->sa_flags & SA_RESTART : SA_RESTART);
        memset(&relayed.sa_mask, 0xff, sizeof relayed.sa_mask);
    } else if (!needs_relay(action)) {
        return relayed;
    }
    if (action->sa_sigaction != arch_relay_signal)
        program_actions[number] = *action;
    relayed.sa_sigaction = arch_relay_signal;
    relayed.sa_flags |= SA_SIGINFO;
    return relayed;
}

void action_for_program(int number, const struct sigaction *remembered, struct sigaction *action)
{
    if (action->sa_sigaction != arch_relay_signal)
        return;
    action->sa_handler = remembered->sa_handler;
    if (number != SAMPLE_SIGNAL) {
        action->sa_flags &= remembered->sa_flags | ~SA_SIGINFO;
        return;
    }
    action->sa_flags &= ~(SA_SIGINFO | SA_ONSTACK | SA_RESTART);
    action->sa_flags |= remembered->sa_flags;
    action->sa_mask = remembered->sa_mask;
    sigdelset(&action->sa_mask, SIGKILL);
    sigdelset(&action->sa_mask, SIGSTOP);
}

void action_take_over(int number)
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0 || (number != SAMPLE_SIGNAL && !needs_relay(&action)))
        return;
    action = action_for_kernel(number, &action);
    sigaction(number, &action, NULL);
}

void signal_view_start(void)
{
    for (int number = 1; number < NSIG; number++)
        action_take_over(number);
}

uint64_t mask_change(int how, uint64_t bits)
{
    uint64_t old = 0;
    syscall(SYS_rt_sigprocmask, how, &bits, &old, sizeof bits);
    return old;
}

uint64_t mask_bits(const sigset_t *set)
{
    uint64_t bits;
    memcpy(&bits, set, sizeof bits);
    return bits;
}

uint64_t pending_signals(void)
{
    uint64_t pending = 0;
    syscall(SYS_rt_sigpending, &pending, sizeof pending);
    return pending & ~SAMPLE_BIT;
}

bool mask_is_virtually_blocked(uint64_t real_mask)
{
    return belief.blocked && (real_mask & belief.blocked_with) == belief.blocked_with;
}

void mask_make_real(void)
{
    if (!belief.blocked)
        return;
    /* A vfork child shares the belief with its parent, so it leaves it alone and acts once. */
    pid_t pid = sampler_is_withdrawn() ? process.pid : getpid();
    if (pid == belief.made_real_in_child)
        return;
    if (mask_is_virtually_blocked(mask_change(SIG_BLOCK, 0)))
        mask_change(SIG_BLOCK, SAMPLE_BIT);
    if (pid == process.pid)
        belief.blocked = false;
    else
        belief.made_real_in_child = pid;
}

void mask_make_virtual(void)
{
    if (!sampler_is_at_work())
        return;
    if (belief.made_real_in_child == process.pid) {
        belief.made_real_in_child = 0;
        belief.blocked = false;
    }
    uint64_t mask = mask_change(SIG_BLOCK, 0);
    triggers_resume(this_thread);
    if (mask & SAMPLE_BIT) {
        belief.blocked_with = mask & ~SAMPLE_BIT;
        belief.blocked = true;
        mask_change(SIG_UNBLOCK, SAMPLE_BIT);
    }
}

void mask_start_thread(bool inherits_block)
{
    if (inherits_block)
        mask_change(SIG_BLOCK, SAMPLE_BIT);
    mask_make_virtual();
}
