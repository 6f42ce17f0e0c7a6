/* The signal handler: takes samples, and hands the program's own signals on to it.
 * Calls sample_take(), memmove and system calls. */

#include "base/system_calls.h"
#include "base/table.h"
#include "sampler/core/sample.h"
#include "sampler/core/triggers.h"
#include "sampler/core/withdrawal.h"
#include "sampler/hooks/hooks.h"
#include "sampler/signals/interrupted_call.h"
#include "sampler/signals/signal_view.h"

/* The program has blocked the sample signal, and one of its own has come. Make it really blocked
 * and pending, with none of ours beside it for sigwait or signalfd to find. */
static void leave_pending(siginfo_t *info, ucontext_t *context)
{
    triggers_pause(this_thread);
    drop_pending_samples();
    signal_files_widen();
    signal_send_again(info);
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

/* Go stops a thread with SAMPLE_SIGNAL and sends it only once. That one may have merged with a
 * sample, so Go gets them all: it expects spurious ones. It also adopts the alternate stack that it
 * finds, and checks that its handlers are on it. */
static bool is_gos(const struct sigaction *action)
{
    const struct code_range *range =
        action_is_function(action) ? code_map_find(&process.map, (uintptr_t)action->sa_handler)
                                   : NULL;
    return range && range->keeps_frame_pointers;
}

static bool has_adopted_our_stack(const struct sigaction *action)
{
    return is_gos(action) || is_gos(&program_actions[SAMPLE_SIGNAL]);
}

/* Signals that are due at once get their frames one on top of the other, before any handler runs.
 * Returns the context of the one below, or NULL. */
static ucontext_t *frame_below(const struct thread *thread, const ucontext_t *context)
{
    uintptr_t sp = arch_interrupted_sp(context);
    return thread_stack_holds(thread, sp) &&
                   arch_interrupted_pc(context) == (uintptr_t)arch_relay_signal
               ? (ucontext_t *)(sp + SIGNAL_FRAME_CONTEXT_OFFSET)
               : NULL;
}

static void move_frames(const struct thread *thread, ucontext_t *context, char *frame,
                        intptr_t shift)
{
    memmove(frame + shift, frame, (const char *)thread - frame);
    for (; context; context = frame_below(thread, context)) {
        ucontext_t *moved = (ucontext_t *)((char *)context + shift);
        arch_signal_frame_moved(moved, shift);
        if (frame_below(thread, context))
            arch_handler_entry_moved(moved, shift);
    }
}

/* The kernel built the signal frame on the sampler's alternate stack. Copies it to where it would
 * have been, and returns how far that is. */
static intptr_t move_frame(const struct sigaction *action, ucontext_t *context, char *frame)
{
    const struct thread *thread = this_thread;
    bool called_by_kernel = (char *)context == frame + SIGNAL_FRAME_CONTEXT_OFFSET;
    if (!thread || !called_by_kernel || !thread_stack_holds(thread, (uintptr_t)frame))
        return 0;
    const ucontext_t *first = context;
    while (frame_below(thread, first))
        first = frame_below(thread, first);
    uintptr_t sp = arch_interrupted_sp(first), top = sp - RED_ZONE_BYTES, bottom = 0;
    bool has_stack = !(thread->program_stack.ss_flags & SS_DISABLE);
    if (thread_stack_holds(thread, sp) || (!has_stack && has_adopted_our_stack(action)))
        return 0;
    if (has_stack && ((action->sa_flags & SA_ONSTACK) || first != context)) {
        bottom = (uintptr_t)thread->program_stack.ss_sp;
        if (sp - bottom > thread->program_stack.ss_size)
            top = bottom + thread->program_stack.ss_size;
    }
    intptr_t shift = (intptr_t)(top - (uintptr_t)thread) & -SIGNAL_FRAME_ALIGNMENT;
    if ((uintptr_t)frame + shift < bottom)
        return 0;
    move_frames(thread, context, frame, shift);
    return shift;
}

/* In this order, withdraw_from_process() either keeps a sample from starting or sees its end. */
static void take_sample(struct thread *thread, siginfo_t *info, ucontext_t *context)
{
    atomic_store(&thread->takes_sample, true);
    if (atomic_load(&withdrawal) != WITHDRAWN_FROM_ALL)
        thread_call_on_own_stack(thread, sample_take, info, context);
    atomic_store_explicit(&thread->takes_sample, false, memory_order_release);
}

static bool reaches_program(siginfo_t *info, ucontext_t *context)
{
    const struct sigaction *action = &program_actions[SAMPLE_SIGNAL];
    if (signal_is_sample(info) && this_thread && this_thread->slot)
        take_sample(this_thread, info, context);
    bool is_blocked = mask_is_virtually_blocked(mask_bits(&context->uc_sigmask));
    bool is_programs = signal_is_for_program(info);
    if (is_programs && !is_blocked && action_is_function(action)) {
        interrupted_call_follow(action, context);
        return true;
    }
    if (this_thread && !sampler_is_withdrawn())
        interrupted_call_mend(info, context);
    if (is_programs && is_blocked)
        leave_pending(info, context);
    return !is_blocked && is_gos(action);
}

struct relay relay_prepare(int number, siginfo_t *info, ucontext_t *context, char *frame)
{
    const struct relay done = {0};
    struct sigaction *action = &program_actions[number];
    if (number == SAMPLE_SIGNAL && !reaches_program(info, context))
        return done;
    if (!action_is_function(action))
        return done;
    call_watch.handlers += number != SAMPLE_SIGNAL || !signal_is_sample(info);
    struct relay relay = {action->sa_sigaction, move_frame(action, context, frame)};
    if (number == SAMPLE_SIGNAL)
        enter_program_handler(action, context);
    return relay;
}
