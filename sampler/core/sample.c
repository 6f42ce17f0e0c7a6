/* Runs in the signal handler: calls the walker, the shared tree and the clocks. It takes no lock
 * that the program can hold, and allocates nothing. */
#include "sampler/core/sample.h"

#include "base/table.h"
#include "sampler/core/own_stack.h"
#include "sampler/core/thread_naming.h"
#include "sampler/core/timeline.h"
#include "sampler/core/triggers.h"

enum {
    /* Longer than several ticks: this much user time between two means that the signal was
     * blocked behind our back. */
    DEAF_NS = 50 * NS_PER_MS,
    LONGEST_REST_NS = 100 * NS_PER_MS,
    CALM_NS = 48 * NS_PER_MS,
    PUTTING_OFF_INTERVAL_NS = 14 * NS_PER_MS,
    CPU_PER_MISSED = 256,
    USUAL_SAMPLE_NS = 20000,
};

static uint64_t next_random(struct thread *thread)
{
    thread->random ^= thread->random << 13;
    thread->random ^= thread->random >> 7;
    return thread->random ^= thread->random << 17;
}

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
    if (metric < METRIC_FIRST_COUNTER)
        timeline_add_sample(thread, start, node);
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
    if ((uint64_t)cost > process.shm->period_ns / 2)
        thread->resting_until_ns = end + MIN(cost, LONGEST_REST_NS);
    thread->last_took_ns = took;
}

/* Until the launcher has opened a perf event, or where it cannot, ticks sample user time too. */
static void sample_user_time_by_ticks(struct thread *thread, const ucontext_t *context)
{
    if (thread->user_ns <= thread->user_due_ns)
        return;
    int64_t period = (int64_t)process.shm->period_ns;
    thread->user_due_ns = MAX(thread->user_due_ns, thread->user_ns - 4 * period) + period / 2 +
                          (int64_t)(next_random(thread) % period);
    record(thread, context, METRIC_USER, thread->user_ns - thread->weighed_user_ns);
    thread->weighed_user_ns = thread->user_ns;
}

/* Returns the growth of the thread's kernel time. */
static int64_t read_clocks(struct thread *thread, bool has_perf_clock)
{
    struct shm_thread *slot = thread->slot;
    /* In this order, a tick between the two reads cannot pass for kernel time. */
    int64_t both = clock_ns(CLOCK_THREAD_USER_AND_KERNEL), user = clock_ns(CLOCK_THREAD_USER);
    int64_t user_growth = user - thread->user_ns,
            kernel_growth = MAX(both - user - thread->kernel_ns, 0);
    thread->user_ns = user;
    thread->kernel_ns += kernel_growth;
    if (kernel_growth)
        thread->calm_since_ns = user;
    slot->tally.ticked_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - slot->start_cpu_ns;
    bool was_deaf = user_growth > DEAF_NS + (int64_t)process.shm->period_ns;
    if (was_deaf)
        slot->tally.deaf_ns += user_growth;
    if (was_deaf || has_perf_clock)
        thread->user_due_ns = thread->weighed_user_ns = user;
    return kernel_growth;
}

static void count_without_stack(struct thread *thread, int64_t kernel_ns)
{
    tree_count(process.shm, thread->slot, tree_child(process.shm, 0, frame_key(0, MARKER_KERNEL)),
               thread_region(thread), METRIC_KERNEL, kernel_ns, 0);
}

static void on_tick(struct thread *thread, const ucontext_t *context)
{
    struct shm_thread *slot = thread->slot;
    int64_t kernel_growth = read_clocks(thread, atomic_load(&slot->events[CLOCK_EVENT].period));
    thread->ticks_are_put_off = thread->has_sample_since_tick = false;
    if (kernel_growth && process.shm->timer_sees_kernel)
        record(thread, context, METRIC_KERNEL, kernel_growth);
    else if (kernel_growth)
        count_without_stack(thread, kernel_growth);
    sample_user_time_by_ticks(thread, context);
    if (atomic_load(slot_state(process.shm, slot)) == SLOT_STARTED)
        process_wake_launcher();
}

/* The clock keeps out of the kernel, so a sample that falls there is dropped and the next is late.
 * A change of period delays one too. */
static int64_t longest_gap(const struct thread *thread, int64_t period)
{
    return period + period / 2 + (period == thread->last_period_ns ? 0 : thread->last_period_ns);
}

static bool is_calm(const struct thread *thread)
{
    return thread->user_ns - thread->calm_since_ns >= CALM_NS &&
           thread->missed_kernel_ns * CPU_PER_MISSED <= (int64_t)thread->slot->tally.ticked_cpu_ns;
}

static void bring_ticks_back(struct thread *thread, int64_t kernel_growth, int64_t period)
{
    thread->missed_kernel_ns += MAX(kernel_growth, period);
    thread->calm_since_ns = thread->user_ns;
    thread->ticks_are_put_off = false;
    if (kernel_growth)
        count_without_stack(thread, kernel_growth);
    triggers_set_timer(thread, 1);
}

/* Ticks are there to place kernel time, and each costs half a sample. So while a thread's samples
 * come on time, they keep putting the ticks off. A long system call still gets one, and short ones
 * bring them back. What is missed meanwhile has no stack, and is kept to a small share. */
static void put_off_ticks(struct thread *thread, int64_t period)
{
    struct shm_tally *tally = &thread->slot->tally;
    int64_t now = thread->slot->seen_ns, gap = now - thread->last_sample_ns;
    int64_t longest = longest_gap(thread, period), cpu_before = (int64_t)tally->ticked_cpu_ns;
    thread->last_sample_ns = now;
    thread->last_period_ns = period;
    bool follows_sample = thread->has_sample_since_tick;
    thread->has_sample_since_tick = true;
    if (thread->paused || !(thread->ticks_are_put_off || is_calm(thread))) {
        /* On a shared core, a thread can go long without meeting a tick. */
        tally->ticked_cpu_ns += follows_sample && cpu_before ? MIN(gap, period) : 0;
        return;
    }
    if (thread->ticks_are_put_off && gap <= longest && now < thread->next_putting_off_ns) {
        tally->ticked_cpu_ns += MIN(gap, period);
        return;
    }
    /* Between samples that are on time, kernel time is nearly all the signals' own, and the samples
     * have weighed that already. */
    int64_t kernel_growth = read_clocks(thread, true);
    if (thread->ticks_are_put_off && gap > longest &&
        (int64_t)tally->ticked_cpu_ns - cpu_before > longest) {
        bring_ticks_back(thread, kernel_growth, period);
        return;
    }
    thread->ticks_are_put_off = true;
    thread->next_putting_off_ns = now + PUTTING_OFF_INTERVAL_NS;
    int64_t longest_period = (int64_t)process.shm->period_ns * 5 / 4;
    triggers_set_timer(thread, PUTTING_OFF_INTERVAL_NS + longest_period + process.shm->tick_ns);
}

static void on_overflow(struct thread *thread, const ucontext_t *context, int fd)
{
    for (uint32_t i = 0; i <= process.counter_count; i++) {
        struct shm_thread_event *event = &thread->slot->events[i];
        uint64_t period = atomic_load(&event->period);
        if (!period || event->fd != fd)
            continue;
        record(thread, context, i == CLOCK_EVENT ? METRIC_USER : METRIC_FIRST_COUNTER + i - 1,
               period);
        if (i == CLOCK_EVENT)
            put_off_ticks(thread, (int64_t)period);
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
