/* Runs in the signal handler: makes only system calls. */
#include "sampler/core/ticks.h"

#include <sys/resource.h>

#include "sampler/core/stalls.h"
#include "sampler/core/triggers.h"

enum {
    /* Longer than several ticks: this much user time between two means that the signal was
     * blocked behind our back. */
    DEAF_NS = 50 * NS_PER_MS,
    LONGEST_GAP_PERIODS = 3,
    CALM_NS = 48 * NS_PER_MS,
    CALM_PERIODS = 12,
    PUTTING_OFF_INTERVAL_NS = 14 * NS_PER_MS,
    CPU_PER_MISSED = 256,
    /* Watching one tick takes two signals, so it pays only from here on. */
    LEAST_TICKS_PER_WATCHED = 3,
    USUAL_TICK_NS = 4 * NS_PER_MS,
};

static uint64_t next_random(struct thread *thread)
{
    thread->random ^= thread->random << 13;
    thread->random ^= thread->random >> 7;
    return thread->random ^= thread->random << 17;
}

static void read_cpu_clock(struct thread *thread, int64_t ticked_growth)
{
    struct shm_tally *tally = &thread->slot->tally;
    int64_t cpu =
        clock_ns(CLOCK_THREAD_CPUTIME_ID) - thread->slot->start_cpu_ns - (int64_t)tally->stalled_ns;
    struct rusage usage;
    if (getrusage(RUSAGE_THREAD, &usage) == 0) {
        int64_t switches = usage.ru_nvcsw + usage.ru_nivcsw;
        struct clock_growth growth = {.cpu_ns = cpu - thread->cpu_ns,
                                      .ticked_ns = ticked_growth,
                                      .sampled_ns = (int64_t)tally->ticked_cpu_ns - thread->cpu_ns +
                                                    thread_period_ns(thread),
                                      .switches = switches - thread->switches};
        int64_t stall = stall_within(growth, process.shm->tick_ns);
        thread->switches = switches;
        tally->stalled_ns += stall;
        cpu -= stall;
    }
    tally->ticked_cpu_ns = thread->cpu_ns = cpu;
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
    read_cpu_clock(thread, user_growth + kernel_growth);
    bool was_deaf = user_growth > DEAF_NS + LONGEST_GAP_PERIODS * process.shm->period_ns;
    if (was_deaf)
        slot->tally.deaf_ns += user_growth;
    if (was_deaf || has_perf_clock)
        thread->user_due_ns = thread->weighed_user_ns = user;
    return kernel_growth;
}

static void count_without_stack(struct thread *thread, int64_t kernel_ns)
{
    if (kernel_ns)
        tree_count(process.shm, thread->slot,
                   tree_child(process.shm, 0, frame_key(0, MARKER_KERNEL)), thread_region(thread),
                   METRIC_KERNEL, kernel_ns, 0);
}

static int64_t take_due_user_time(struct thread *thread)
{
    if (thread->user_ns <= thread->user_due_ns)
        return 0;
    int64_t period = thread_period_ns(thread), weight = thread->user_ns - thread->weighed_user_ns;
    thread->user_due_ns = MAX(thread->user_due_ns, thread->user_ns - 4 * period) + period / 2 +
                          (int64_t)(next_random(thread) % period);
    thread->weighed_user_ns = thread->user_ns;
    return weight;
}

/* Lets about a period pass, less the tick that will be watched then. */
static void skip_ticks(struct thread *thread)
{
    int64_t tick = process.shm->tick_ns, ticks = thread_period_ns(thread) / tick;
    thread->skipped_ns = (ticks / 2 + (int64_t)(next_random(thread) % (ticks | 1))) * tick;
    triggers_set_timer(thread, thread->skipped_ns - tick / 2);
}

/* Kernel time since the last signal belongs to this one's stack only if no tick lies between. So
 * at a low rate one signal ends a run of skipped ticks, and the next tick then stands for them all.
 * A signal that comes late has been held up by a system call, which that tick fell into too. */
static struct tick_weights weigh_after_skip(struct thread *thread, int64_t skipped, int64_t growth,
                                            int64_t kernel_growth)
{
    if (kernel_growth && growth - skipped > process.shm->tick_ns / 2)
        return (struct tick_weights){.kernel_ns = growth};
    thread->unweighed_ns = growth;
    return (struct tick_weights){0};
}

static struct tick_weights weigh_watched(struct thread *thread, int64_t growth,
                                         int64_t kernel_growth, bool has_perf_clock)
{
    int64_t weight = thread->unweighed_ns + growth;
    thread->unweighed_ns = 0;
    return kernel_growth ? (struct tick_weights){.kernel_ns = weight}
                         : (struct tick_weights){.user_ns = has_perf_clock ? 0 : weight};
}

/* An older kernel's timer runs on user time alone. */
static struct tick_weights weigh_without_kernel(struct thread *thread, int64_t kernel_growth,
                                                bool has_perf_clock, bool is_slow)
{
    count_without_stack(thread, kernel_growth);
    int64_t user_ns = take_due_user_time(thread);
    if (is_slow && !thread->paused)
        triggers_set_timer(thread, has_perf_clock ? thread_period_ns(thread)
                                                  : MAX(thread->user_due_ns - thread->user_ns, 1));
    return (struct tick_weights){.user_ns = user_ns};
}

struct tick_weights ticks_weigh(struct thread *thread)
{
    const struct shm *shm = process.shm;
    bool has_perf_clock = atomic_load(&thread->slot->events[CLOCK_EVENT].period);
    bool is_slow =
        thread_period_ns(thread) >= LEAST_TICKS_PER_WATCHED * MAX(shm->tick_ns, USUAL_TICK_NS);
    uint64_t deaf_ns = thread->slot->tally.deaf_ns;
    int64_t before = thread->user_ns + thread->kernel_ns;
    int64_t kernel_growth = read_clocks(thread, has_perf_clock);
    int64_t growth = thread->user_ns + thread->kernel_ns - before, skipped = thread->skipped_ns;
    bool was_put_off = thread->ticks_are_put_off;
    thread->ticks_are_put_off = thread->has_sample_since_tick = false;
    thread->skipped_ns = 0;
    if (!shm->timer_sees_kernel)
        return weigh_without_kernel(thread, kernel_growth, has_perf_clock, is_slow);
    if (!is_slow || thread->slot->tally.deaf_ns != deaf_ns)
        return (struct tick_weights){take_due_user_time(thread), kernel_growth};
    thread->user_due_ns = thread->weighed_user_ns = thread->user_ns;
    struct tick_weights weights = {0};
    if (was_put_off && kernel_growth < growth / 2) {
        count_without_stack(thread, kernel_growth);
        thread->missed_kernel_ns += kernel_growth;
    } else if (was_put_off) {
        weights.kernel_ns = kernel_growth;
    } else if (skipped > 0) {
        weights = weigh_after_skip(thread, skipped, growth, kernel_growth);
    } else {
        weights = weigh_watched(thread, growth, kernel_growth, has_perf_clock);
    }
    if (!thread->unweighed_ns && !thread->paused)
        skip_ticks(thread);
    return weights;
}

/* The clock keeps out of the kernel, so a sample that falls there is dropped and the next is late.
 * A change of period delays one too. */
static int64_t longest_gap(const struct thread *thread, int64_t period)
{
    return period + period / 2 + (period == thread->last_period_ns ? 0 : thread->last_period_ns);
}

static bool is_calm(const struct thread *thread)
{
    return thread->user_ns - thread->calm_since_ns >=
               MAX(CALM_NS, CALM_PERIODS * thread_period_ns(thread)) &&
           thread->missed_kernel_ns * CPU_PER_MISSED <= (int64_t)thread->slot->tally.ticked_cpu_ns;
}

static void bring_ticks_back(struct thread *thread, int64_t kernel_growth, int64_t period)
{
    thread->missed_kernel_ns += MAX(kernel_growth, period);
    thread->calm_since_ns = thread->user_ns;
    thread->ticks_are_put_off = false;
    count_without_stack(thread, kernel_growth);
    triggers_set_timer(thread, 1);
}

/* Ticks are there to place kernel time, and each costs half a sample. So while a thread's samples
 * come on time, they keep putting the ticks off. A long system call still gets one, and short ones
 * bring them back. What is missed meanwhile has no stack, and is kept to a small share. */
void ticks_put_off(struct thread *thread, int64_t period_ns)
{
    struct shm_tally *tally = &thread->slot->tally;
    int64_t now = thread->slot->seen_ns, gap = now - thread->last_sample_ns;
    int64_t longest = longest_gap(thread, period_ns), cpu_before = (int64_t)tally->ticked_cpu_ns;
    thread->last_sample_ns = now;
    thread->last_period_ns = period_ns;
    bool follows_sample = thread->has_sample_since_tick;
    thread->has_sample_since_tick = true;
    if (thread->paused || !(thread->ticks_are_put_off || is_calm(thread))) {
        /* On a shared core, a thread can go long without meeting a tick. */
        tally->ticked_cpu_ns += follows_sample && cpu_before ? MIN(gap, period_ns) : 0;
        return;
    }
    if (thread->ticks_are_put_off && gap <= longest && now < thread->next_putting_off_ns) {
        tally->ticked_cpu_ns += MIN(gap, period_ns);
        return;
    }
    /* Between samples that are on time, kernel time is nearly all the signals' own, and the samples
     * have weighed that already. */
    int64_t kernel_growth = read_clocks(thread, true);
    if (thread->ticks_are_put_off && gap > longest &&
        (int64_t)tally->ticked_cpu_ns - cpu_before > longest) {
        bring_ticks_back(thread, kernel_growth, period_ns);
        return;
    }
    thread->ticks_are_put_off = true;
    thread->next_putting_off_ns = now + PUTTING_OFF_INTERVAL_NS;
    thread->unweighed_ns = thread->skipped_ns = 0;
    int64_t longest_period = thread_period_ns(thread) * 5 / 4;
    triggers_set_timer(thread, MAX(PUTTING_OFF_INTERVAL_NS, longest_period) + longest_period +
                                   process.shm->tick_ns);
}
