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

static bool is_hardware(const struct source *source)
{
    return source->counter.event.type != PERF_TYPE_SOFTWARE &&
           !perf_is_kernel_only(&source->counter.event);
}

uint64_t throttle_least_period(const struct source *source)
{
    /* The clock of the times has -F held to the limit, and the CPU clock to check it by. */
    bool is_clock_event = source->counter.name && perf_is_clock(&source->counter.event);
    if (is_clock_event || (is_hardware(source) && !source->counter.fixed_period))
        return MAX(source->safe_period, period_for_any_burst());
    return source->safe_period;
}

static uint64_t stretch_ns(const struct source *source)
{
    return source->count.running_ns - source->count_at_retime.running_ns;
}

static double stretch_overflows(const struct source *source)
{
    return (double)(source->count.value - source->count_at_retime.value) /
           (double)MAX(source->period, 1);
}

static double share_of_limit(const struct source *source)
{
    if (!is_hardware(source) || stretch_overflows(source) < 2)
        return 0;
    return stretch_overflows(source) * 1e9 / (double)MAX(stretch_ns(source), 1) / max_rate();
}

static bool may_be_throttled(const struct source *source)
{
    return share_of_limit(source) * HEADROOM >= 2 &&
           stretch_overflows(source) >= (double)throttle_budget();
}

uint64_t throttle_time_ns(const struct source *source)
{
    if (may_be_throttled(source))
        return source->throttled_ns + stretch_ns(source);
    /* At the lowest limit, newer kernels stop a counter at every overflow. */
    double stops = is_hardware(source) && throttle_budget() == 1 ? stretch_overflows(source) : 0;
    return source->throttled_ns + MIN((uint64_t)(stops * tick_ns()), stretch_ns(source));
}

void throttle_end_stretch(struct source *source)
{
    double excess = share_of_limit(source) * HEADROOM;
    if (excess >= 2)
        source->safe_period = (uint64_t)varied((int64_t)((double)source->period * excess));
    /* The rate that a throttled counter shows is only the limit's. */
    if (may_be_throttled(source))
        source->safe_period = MAX(source->safe_period, period_for_any_burst());
    source->throttled_ns = throttle_time_ns(source);
    source->count_at_retime = source->count;
}
