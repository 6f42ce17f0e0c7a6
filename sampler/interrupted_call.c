/* Runs in the signal handler: makes only system calls. */
#include "sampler/interrupted_call.h"

#include <linux/futex.h>

#include "format/system_calls.h"
#include "format/table.h"
#include "sampler/signal_view.h"
#include "sampler/thread.h"

static uint64_t pending_signals(void)
{
    uint64_t pending = 0;
    syscall(SYS_rt_sigpending, &pending, sizeof pending);
    return pending & ~SIGNAL_BIT(SAMPLE_SIGNAL);
}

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

static void interrupt_if_wanted(ucontext_t *context, long call)
{
    uint64_t due = pending_signals() & ~mask_bits(&context->uc_sigmask);
    for (; due && !always_restarts(context, call); due &= due - 1) {
        struct sigaction action;
        if (sigaction(__builtin_ctzll(due) + 1, NULL, &action) != 0 || !action_is_function(&action))
            continue;
        if (!(action.sa_flags & SA_RESTART))
            arch_interrupt_call(context);
        return;
    }
}

#if ARCH_CAN_REPEAT_CALLS
static uint64_t argument_of_ended_call(const ucontext_t *context, int position)
{
    return arch_call_argument(context, position);
}

/* Made again, the call finds the signal pending and ends at once, with its handler run. */
static void let_signal_in(ucontext_t *context, long call, uint64_t mask)
{
    (void)mask;
    arch_repeat_call(context, call);
}
#else
/* The result has overwritten the first argument, which only sigsuspend needs. */
static uint64_t argument_of_ended_call(const ucontext_t *context, int position)
{
    return position ? arch_call_argument(context, position) : (uintptr_t)this_thread->suspend_mask;
}

/* The program's handler runs inside ours. */
static void let_signal_in(ucontext_t *context, long call, uint64_t mask)
{
    (void)context, (void)call;
    mask_change(SIG_SETMASK, mask_change(SIG_SETMASK, mask | SIGNAL_BIT(SAMPLE_SIGNAL)));
}
#endif

static void deliver_if_signal_was_missed(ucontext_t *context)
{
    static const struct {
        long call;
        int mask_argument;
    } calls[] = {{SYS_rt_sigsuspend, 0},
                 {SYS_ppoll, 3},
                 {SYS_pselect6, 5},
                 {SYS_epoll_pwait, 4},
                 {SYS_epoll_pwait2, 4}};
    struct memory *memory = &this_thread->walker.memory;
    unsigned char code[CALL_SETUP_BYTES];
    uint64_t pending = pending_signals();
    memory_forget(memory);
    if (!pending || (pending & ~mask_bits(&context->uc_sigmask)) ||
        !memory_copy(memory, arch_interrupted_pc(context) - sizeof code, code, sizeof code))
        return;
    TABLE_EACH (row, calls) {
        uint64_t mask = argument_of_ended_call(context, row->mask_argument);
        /* pselect6 takes the address of the mask's address. */
        if (arch_code_makes_call(context, code, row->call) &&
            (row->call != SYS_pselect6 || memory_copy(memory, mask, &mask, sizeof mask)) &&
            memory_copy(memory, mask, &mask, sizeof mask) && (pending & ~mask))
            let_signal_in(context, row->call, mask);
    }
}

void interrupted_call_mend(ucontext_t *context)
{
    long call = arch_restarting_call(context);
    if (call >= 0)
        interrupt_if_wanted(context, call);
    else if (arch_call_was_interrupted(context))
        deliver_if_signal_was_missed(context);
}
