/* Runs in signal handlers: makes only system calls. */
#include "sampler/signal_view.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "format/table.h"
#include "sampler/sources.h"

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

struct sigaction action_for_kernel(int number, const struct sigaction *action)
{
    struct sigaction relayed = *action;
    if (number == SAMPLE_SIGNAL) {
        /* Samples never interrupt a system call, so the program's choice of restarting can hold. */
        relayed.sa_flags =
            SA_ONSTACK | (action_is_function(action) ? action->sa_flags & SA_RESTART : SA_RESTART);
        memset(&relayed.sa_mask, 0xff, sizeof relayed.sa_mask);
    } else if (!action_is_function(action) || !(action->sa_flags & SA_ONSTACK) ||
               action->sa_sigaction == arch_relay_signal) {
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
    int relay_flags = SA_SIGINFO;
    if (number == SAMPLE_SIGNAL) {
        relay_flags |= SA_ONSTACK | SA_RESTART;
        action->sa_mask = remembered->sa_mask;
    }
    action->sa_handler = remembered->sa_handler;
    action->sa_flags = (action->sa_flags & ~relay_flags) | remembered->sa_flags;
}

void signal_view_start(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) != 0)
            continue;
        action = action_for_kernel(number, &action);
        if (action.sa_sigaction == arch_relay_signal)
            sigaction(number, &action, NULL);
    }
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

bool mask_is_virtually_blocked(uint64_t real_mask)
{
    return belief.blocked && (real_mask & belief.blocked_with) == belief.blocked_with;
}

bool mask_swap_belief(bool blocked)
{
    bool old = belief.blocked;
    belief.blocked = blocked;
    return old;
}

void mask_make_real(void)
{
    if (!belief.blocked)
        return;
    /* A vfork child shares the belief with its parent, so it leaves it alone and acts once. */
    pid_t pid = getpid();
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
    if (!process_is_current())
        return;
    if (belief.made_real_in_child == process.pid) {
        belief.made_real_in_child = 0;
        belief.blocked = false;
    }
    uint64_t mask = mask_change(SIG_BLOCK, 0);
    sources_resume();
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
