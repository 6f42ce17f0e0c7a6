/* A wait for a core is charged to a sample next to it. But a thread that yields, as a waiting MPI
 * rank does, uses too little CPU time there to be sampled. So the hook says where and how long it
 * was. */
#include "sampler/core/own_stack.h"
#include "sampler/core/withdrawal.h"
#include "sampler/hooks/hooks.h"
#include "sampler/signals/signal_view.h"

/* A yield that took this long gave the core away. */
enum { LONG_YIELD_NS = 20000 };

/* Timing adds a tenth to a brief yield. So it thins out while a thread does little else, which also
 * makes its perf clock rest: its samples then land in the yields anyway. A yield that sat out
 * another's whole turn brings the timing back, since more of its kind will follow. */
enum { MANY_BRIEF_YIELDS = 64, YIELDS_PER_TIMED = 64, WHOLE_TURN_NS = 500000 };

static inline bool is_sampled(const struct thread *thread)
{
    return thread && thread->slot && !sampler_is_withdrawn();
}

static inline bool timing_is_thinned(const struct thread *thread)
{
    return thread->brief_yields > MANY_BRIEF_YIELDS && !thread->slot->events[CLOCK_EVENT].period &&
           process.shm->perf_usable;
}

static void note_caller(void *thread_pointer, void *caller)
{
    struct thread *thread = thread_pointer;
    struct registers registers = registers_of_frame(caller);
    own_stack_walk(thread, &registers);
    stack_mark_sync(process.shm, &thread->stack, thread->slot->syncing_for);
    thread->slot->yield_site =
        shm_site(tree_node_of(process.shm, &thread->stack, &thread->path), thread_region(thread));
}

int hook_sched_yield(void)
{
    struct thread *thread = this_thread;
    if (!is_sampled(thread) ||
        (++thread->brief_yields % YIELDS_PER_TIMED && timing_is_thinned(thread)))
        return real.sched_yield();
    int64_t start = clock_ns(CLOCK_MONOTONIC);
    int result = real.sched_yield();
    int64_t took = is_sampled(thread) ? clock_ns(CLOCK_MONOTONIC) - start : 0;
    if (took < LONG_YIELD_NS)
        return result;
    if (took < WHOLE_TURN_NS && timing_is_thinned(thread))
        took *= YIELDS_PER_TIMED;
    else
        thread->brief_yields = 0;
    /* The recorder takes one site a look, which bounds the cost. */
    if (!thread->slot->yield_site && thread_is_recording(thread)) {
        struct frame caller = ARCH_CALLER_FRAME();
        uint64_t mask = mask_change(SIG_SETMASK, UINT64_MAX);
        thread_call_on_own_stack(thread, note_caller, thread, &caller);
        mask_change(SIG_SETMASK, mask);
    }
    atomic_fetch_add(&thread->slot->yielded_ns, took);
    return result;
}
