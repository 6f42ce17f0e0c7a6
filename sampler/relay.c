/* The signal handler: takes samples, and hands the program's own signals on to it.
 * Calls sample_take(), memmove and system calls. */

#include "format/system_calls.h"
#include "format/table.h"
#include "sampler/sample.h"
#include "sampler/signal_view.h"
#include "sampler/sources.h"

static void send_again(siginfo_t *info)
{
    /* A thread may forge a sender only to its own id, which also addresses its whole process. */
    if (info->si_code == SI_TKILL)
        syscall(SYS_rt_tgsigqueueinfo, getpid(), own_thread_id(), SAMPLE_SIGNAL, info);
    else
        syscall(SYS_rt_sigqueueinfo, own_thread_id(), SAMPLE_SIGNAL, info);
}

/* The program has blocked the sample signal, and one of its own has come. Make it really blocked
 * and pending, with none of ours beside it for sigwait or signalfd to find. */
static void leave_pending(siginfo_t *info, ucontext_t *context)
{
    sources_pause();
    uint64_t only_sample = SIGNAL_BIT(SAMPLE_SIGNAL);
    siginfo_t queued, other = {0};
    while (syscall(SYS_rt_sigtimedwait, &only_sample, &queued, &(struct timespec){0},
                   sizeof only_sample) == SAMPLE_SIGNAL)
        if (signal_is_for_program(&queued))
            other = queued;
    send_again(info);
    if (other.si_signo)
        send_again(&other);
    sigaddset(&context->uc_sigmask, SAMPLE_SIGNAL);
}

/* Does what the kernel would have done on entering the program's handler. */
static void enter_program_handler(struct sigaction *action, const ucontext_t *context)
{
    uint64_t mask = mask_bits(&context->uc_sigmask) | mask_bits(&action->sa_mask);
    if (!(action->sa_flags & SA_NODEFER))
        mask |= SIGNAL_BIT(SAMPLE_SIGNAL);
    if (action->sa_flags & SA_RESETHAND)
        action->sa_handler = SIG_DFL;
    mask_change(SIG_SETMASK, mask);
}

/* The kernel built the signal frame on the sampler's alternate stack. Copies it to where it would
 * have been, and returns how far that is. */
static intptr_t move_frame(bool on_stack, ucontext_t *context, char *frame)
{
    const struct thread *thread = this_thread;
    uintptr_t sp = arch_interrupted_sp(context);
    bool called_by_kernel = (char *)context == frame + SIGNAL_FRAME_CONTEXT_OFFSET;
    if (!thread || !called_by_kernel || !thread_stack_holds(thread, (uintptr_t)frame) ||
        thread_stack_holds(thread, sp))
        return 0;
    uintptr_t top = sp - RED_ZONE_BYTES, bottom = 0;
    if (on_stack) {
        /* Go adopts the alternate stack that it finds, and checks that its handler is on it. */
        if (thread->program_stack.ss_flags & SS_DISABLE)
            return 0;
        bottom = (uintptr_t)thread->program_stack.ss_sp;
        if (sp - bottom > thread->program_stack.ss_size)
            top = bottom + thread->program_stack.ss_size;
    }
    intptr_t shift = (intptr_t)(top - (uintptr_t)thread) & -SIGNAL_FRAME_ALIGNMENT;
    if ((uintptr_t)frame + shift < bottom)
        return 0;
    memmove(frame + shift, frame, (const char *)thread - frame);
    arch_signal_frame_moved((ucontext_t *)((char *)context + shift), shift);
    return shift;
}

/* Go stops a thread with this signal and sends it only once. That one may have merged with a
 * sample, so Go gets them all: it expects spurious ones. */
static bool go_runtime_listens(void)
{
    const struct sigaction *action = &program_actions[SAMPLE_SIGNAL];
    const struct code_range *range =
        action_is_function(action) ? code_map_find(&process.map, (uintptr_t)action->sa_handler)
                                   : NULL;
    return range && range->keeps_frame_pointers;
}

static bool reaches_program(siginfo_t *info, ucontext_t *context)
{
    if (signal_is_sample(info) && this_thread && this_thread->slot)
        thread_call_on_own_stack(this_thread, sample_take, info, context);
    bool is_blocked = mask_is_virtually_blocked(mask_bits(&context->uc_sigmask));
    if (!signal_is_for_program(info))
        return !is_blocked && go_runtime_listens();
    if (is_blocked)
        leave_pending(info, context);
    return !is_blocked;
}

struct relay relay_prepare(int number, siginfo_t *info, ucontext_t *context, char *frame)
{
    const struct relay done = {0};
    struct sigaction *action = &program_actions[number];
    if (number == SAMPLE_SIGNAL && !reaches_program(info, context))
        return done;
    if (!action_is_function(action))
        return done;
    struct relay relay = {action->sa_sigaction,
                          move_frame(action->sa_flags & SA_ONSTACK, context, frame)};
    if (number == SAMPLE_SIGNAL)
        enter_program_handler(action, context);
    return relay;
}
