#include "launcher/events/throttle.h"

#include <math.h>

#include "base/proc.h"

enum {
    USUAL_MAX_RATE = 100000,
    /* Periods aim at a quarter of the limit, so that half of it means that the event sped up. */
    HEADROOM = 4,
};

/* The kernel lowers it by itself whenever its interrupts take too long. */
static double max_rate(void)
{
    static int64_t read_again_ns;
    static long long rate;
    int64_t now = clock_ns(CLOCK_MONOTONIC_COARSE);
    if (now >= read_again_ns) {
        rate = proc_number("/proc/sys/kernel/perf_event_max_sample_rate", USUAL_MAX_RATE);
        read_again_ns = now + NS_PER_SECOND;
    }
    return (double)MAX(rate, 1);
}

static double tick_ns(void)
{
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return (double)MAX(tick.tv_nsec, 1);
}

uint64_t throttle_budget(void)
{
    return (uint64_t)ceil(max_rate() / round(1e9 / tick_ns()));
}

int64_t throttle_least_interval_ns(void)
{
    return (int64_t)(HEADROOM * 1e9 / max_rate());
}

/* Few events come faster than two a nanosecond, and those that do are steady. */
static uint64_t period_for_any_burst(void)
{
    return (uint64_t)(2e9 / max_rate());
}

static bool is_hardware(const struct thread_event *event)
{
    return event->counter.event.type != PERF_TYPE_SOFTWARE &&
           !perf_is_kernel_only(&event->counter.event);
}

uint64_t throttle_least_period(const struct thread_event *event)
{
    /* The clock of the times has -F held to the limit, and the CPU clock to check it by. */
    bool is_clock_event = event->counter.name && perf_is_clock(&event->counter.event);
    if (is_clock_event || (is_hardware(event) && !event->counter.fixed_period))
        return MAX(event->safe_period, period_for_any_burst());
    return event->safe_period;
}

static uint64_t stretch_ns(const struct thread_event *event)
{
    return event->count.running_ns - event->count_at_retime.running_ns;
}

static double stretch_overflows(const struct thread_event *event)
{
    return (double)(event->count.value - event->count_at_retime.value) /
           (double)MAX(event->period, 1);
}

static double share_of_limit(const struct thread_event *event)
{
    if (!is_hardware(event) || stretch_overflows(event) < 2)
        return 0;
    return stretch_overflows(event) * 1e9 / (double)MAX(stretch_ns(event), 1) / max_rate();
}

static bool may_be_throttled(const struct thread_event *event)
{
    return share_of_limit(event) * HEADROOM >= 2 &&
           stretch_overflows(event) >= (double)throttle_budget();
}

uint64_t throttle_time_ns(const struct thread_event *event)
{
    if (may_be_throttled(event))
        return event->throttled_ns + stretch_ns(event);
    /* At the lowest limit, newer kernels stop a counter at every overflow. */
    double stops = is_hardware(event) && throttle_budget() == 1 ? stretch_overflows(event) : 0;
    return event->throttled_ns + MIN((uint64_t)(stops * tick_ns()), stretch_ns(event));
}

void throttle_end_stretch(struct thread_event *event)
{
    double excess = share_of_limit(event) * HEADROOM;
    if (excess >= 2)
        event->safe_period = (uint64_t)varied((int64_t)((double)event->period * excess));
    /* The rate that a throttled counter shows is only the limit's. */
    if (may_be_throttled(event))
        event->safe_period = MAX(event->safe_period, period_for_any_burst());
    event->throttled_ns = throttle_time_ns(event);
    event->count_at_retime = event->count;
}
