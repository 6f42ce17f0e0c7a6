/* The monotonic clock, carried forward for 100 us at a time by the CPU's own counter. Two readings
 * of the real one are half of a wrapper's cost, and only calls that come thick and fast need less.
 * It only computes, and is safe in signal handlers. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    QUICK_CLOCK_REACH_NS = 100000,
    /* Over the reach, that is an error of 25 ns. */
    RATE_PRECISION = 4096,
    /* A reading was interrupted if it took this many times another's length, or more than its part
     * of the reach. */
    INTERRUPTED_RATIO = 16,
    READINGS_IN_REACH = 256,
    RATE_FRACTION_BITS = 32,
};

/* The real clock, and the counter just before and after it. */
struct clock_reading {
    uint64_t before;
    int64_t ns;
    uint64_t after;
};

/* One thread's. All zeros to begin with. */
struct quick_clock {
    uint64_t set_at; /* on the counter */
    uint64_t reach;  /* in counts; 0 while the rate is not known */
    uint64_t rate;   /* ns for a count */
    uint64_t offset_ns;
    struct clock_reading first; /* from which the rate is measured */
};

static inline uint64_t quick_clock_scaled(const struct quick_clock *clock, uint64_t count)
{
    return (uint64_t)((unsigned __int128)count * clock->rate >> RATE_FRACTION_BITS);
}

/* False if the real clock must be read. */
static inline bool quick_clock_read(const struct quick_clock *clock, uint64_t count, int64_t *ns)
{
    if (count - clock->set_at >= clock->reach)
        return false;
    atomic_signal_fence(memory_order_seq_cst);
    *ns = (int64_t)(clock->offset_ns + quick_clock_scaled(clock, count));
    return true;
}

static inline bool quick_clock_find_rate(struct quick_clock *clock, struct clock_reading now)
{
    const struct clock_reading *first = &clock->first;
    uint64_t firsts_doubt = first->after - first->before + 1, doubt = now.after - now.before + 1;
    if (!first->ns || now.before < first->after || firsts_doubt / INTERRUPTED_RATIO > doubt) {
        clock->first = now;
        return false;
    }
    uint64_t counts = now.before - first->before;
    if (counts / RATE_PRECISION < firsts_doubt + doubt || now.ns - first->ns < QUICK_CLOCK_REACH_NS)
        return false;
    clock->rate =
        (uint64_t)(((unsigned __int128)(now.ns - first->ns) << RATE_FRACTION_BITS) / counts);
    return clock->rate;
}

static inline void quick_clock_set(struct quick_clock *clock, struct clock_reading now)
{
    if (!clock->reach && !quick_clock_find_rate(clock, now))
        return;
    uint64_t reach = ((uint64_t)QUICK_CLOCK_REACH_NS << RATE_FRACTION_BITS) / clock->rate;
    if (now.after - now.before > reach / READINGS_IN_REACH)
        return;
    uint64_t count = now.before + (now.after - now.before) / 2;
    uint64_t offset_ns = now.ns - quick_clock_scaled(clock, count);
    /* The counter jumps or changes its pace when a virtual machine moves. */
    uint64_t elapsed_ns = quick_clock_scaled(clock, count - clock->set_at) + QUICK_CLOCK_REACH_NS;
    if (clock->reach &&
        (uint64_t)llabs((int64_t)(offset_ns - clock->offset_ns)) > elapsed_ns / READINGS_IN_REACH) {
        clock->reach = 0;
        clock->first = now;
        return;
    }
    clock->offset_ns = offset_ns;
    atomic_signal_fence(memory_order_seq_cst);
    clock->set_at = count;
    atomic_signal_fence(memory_order_seq_cst);
    clock->reach = reach;
}
