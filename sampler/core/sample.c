/* Runs in the signal handler: calls the walker, the shared tree and the clocks. It takes no lock
 * that the program can hold, and allocates nothing. */
#include "sampler/core/sample.h"

#include "base/table.h"
#include "sampler/core/own_stack.h"
#include "sampler/core/thread_naming.h"
#include "sampler/core/ticks.h"
#include "sampler/core/timeline.h"
#include "sampler/core/triggers.h"
#include "shm/device_queue.h"

enum { LONGEST_REST_NS = 100 * NS_PER_MS, USUAL_SAMPLE_NS = 20000 };

static bool frame_has_flag(uint64_t frame, enum module_flag flag)
{
    uint32_t module = frame_module(frame);
    return module - 1 < SHM_MAX_MODULES && (process.shm->modules[module - 1].flags & flag);
}

static const struct code_range *samplers_range(void)
{
    return code_map_find(&process.map, (uintptr_t)sample_take);
}

/* How many of the innermost frames do prun's own work in code that it shares with the program. The
 * vDSO serves the sampler's libc too. And prun's other libraries, which wrap nothing, use the
 * program's libc. */
static unsigned count_borrowed_frames(const struct stack *stack, uintptr_t pc)
{
    unsigned count = 1;
    while (count < stack->depth &&
           frame_module(stack->frames[count]) == frame_module(stack->frames[0]))
        count++;
    if (count >= stack->depth || !frame_has_flag(stack->frames[count], MODULE_SAMPLER))
        return 0;
    if (frame_has_flag(stack->frames[0], MODULE_VDSO))
        return count;
    const struct code_range *leaf = code_map_find(&process.map, pc), *sampler = samplers_range();
    return leaf && leaf->is_runtime && sampler &&
                   frame_module(stack->frames[count]) != sampler->module
               ? count
               : 0;
}

static uint32_t node_of_context(struct thread *thread, const ucontext_t *context)
{
    struct registers registers;
    arch_registers_from_signal(context, &registers);
    own_stack_walk(thread, &registers);
    struct stack *stack = &thread->stack;
    unsigned borrowed = count_borrowed_frames(stack, registers.value[REGISTER_PC]);
    if (borrowed)
        memmove(stack->frames, &stack->frames[borrowed],
                (stack->depth -= borrowed) * sizeof *stack->frames);
    stack_mark_sync(process.shm, &thread->stack, thread->slot->syncing_for);
    return tree_node_of(process.shm, &thread->stack, &thread->path);
}

/* No sample can land in the handler, yet the clock counts its time. So whenever that has added up
 * to a sample's weight, the sample goes to a frame of the sampler's below the stack that it found.
 */
static uint32_t node_to_charge(struct thread *thread, uint32_t node, int64_t user_ns)
{
    if (!node || thread->own_time_ns < user_ns)
        return node;
    const struct code_range *own = samplers_range();
    if (!own || thread->stack.depth == MAX_STACK_DEPTH)
        return node;
    thread->own_time_ns -= user_ns;
    return tree_child(process.shm, node,
                      frame_key(own->module, (uintptr_t)sample_take - own->bias));
}

static void record(struct thread *thread, const ucontext_t *context, enum metric metric,
                   uint64_t weight)
{
    struct shm_thread *slot = thread->slot;
    int64_t start = clock_ns(CLOCK_MONOTONIC);
    if (start < thread->resting_until_ns) {
        /* Such a tick has mostly the slow sample's own kernel time, which is no later stack's. */
        thread->carried[metric] += metric == METRIC_KERNEL ? 0 : weight;
        slot->tally.skipped_samples++;
        return;
    }
    uint32_t node = thread_is_recording(thread) ? node_of_context(thread, context) : 0;
    uint32_t region = thread_region(thread);
    weight += thread->carried[metric];
    thread->carried[metric] = 0;
    tree_count(process.shm, slot,
               metric == METRIC_USER ? node_to_charge(thread, node, (int64_t)weight) : node, region,
               metric, weight, 1);
    if (metric < METRIC_FIRST_COUNTER) {
        timeline_add_sample(thread, start, node);
        device_queue_add_stay(process.devices, slot, shm_site(node, region), start, 1,
                              (int64_t)weight);
    }
    thread_naming_sample(thread);
    int64_t end = clock_ns(CLOCK_MONOTONIC), took = end - start;
    if (node) {
        atomic_store_explicit(&slot->last_node, node, memory_order_relaxed);
        atomic_store_explicit(&slot->last_region, region, memory_order_relaxed);
        if (!atomic_load_explicit(&slot->first_sample, memory_order_relaxed))
            atomic_store_explicit(&slot->first_sample, shm_site(node, region),
                                  memory_order_relaxed);
        /* One that took far longer than the last was probably preempted. */
        thread->own_time_ns += MIN(took, 4 * thread->last_took_ns + USUAL_SAMPLE_NS);
    }
    atomic_store_explicit(&slot->seen_ns, end, memory_order_relaxed);
    /* Resting as long as slow samples take leaves the program half of the time. The shorter of two
     * is the measure, since either may only have been preempted. */
    int64_t cost = MIN(took, thread->last_took_ns);
    if (cost > process.shm->first_period_ns / 2)
        thread->resting_until_ns = end + MIN(cost, LONGEST_REST_NS);
    thread->last_took_ns = took;
}

static void on_tick(struct thread *thread, const ucontext_t *context)
{
    struct tick_weights weights = ticks_weigh(thread);
    if (weights.kernel_ns)
        record(thread, context, METRIC_KERNEL, weights.kernel_ns);
    if (weights.user_ns)
        record(thread, context, METRIC_USER, weights.user_ns);
    if (atomic_load(slot_state(process.shm, thread->slot)) == SLOT_STARTED)
        process_wake_launcher();
}

static void on_overflow(struct thread *thread, const ucontext_t *context, int fd)
{
    for (uint32_t i = 0; i <= process.counter_count; i++) {
        struct shm_thread_event *event = &thread->slot->events[i];
        uint64_t period = atomic_load(&event->period);
        if (!period || event->fd != fd)
            continue;
        uint64_t dropped = event->dropped ? atomic_exchange(&event->dropped, 0) : 0;
        record(thread, context, i == CLOCK_EVENT ? METRIC_USER : METRIC_FIRST_COUNTER + i - 1,
               period + dropped);
        if (i == CLOCK_EVENT)
            ticks_put_off(thread, (int64_t)period);
        /* A counter may run far faster than expected, and cannot wait for the launcher's round. */
        if (atomic_fetch_add(&event->fired, 1) + 1 == event->wake_at)
            process_wake_launcher();
        return;
    }
}

void sample_take(void *signal_info, void *context)
{
    const siginfo_t *info = signal_info;
    struct thread *thread = this_thread;
    if (info->si_code == SI_TIMER)
        on_tick(thread, context);
    else
        on_overflow(thread, context, info->si_fd);
}
