/* How the default rate falls. A long run needs no more samples than a short one, so the period
 * grows with the time recorded so far. It only computes, and is safe in the signal handler. */
#pragma once

#include "base/table.h"
#include "base/units.h"

#define FULL_RATE_NS (10 * NS_PER_SECOND)

enum {
    /* A run then has the worth of 4,000 equal samples, and a 10% row needs 3,600 to be good to one
     * point. Even its last epoch has 15. */
    PERIODS_PER_RUN = 2000,
    LONGEST_PERIOD_NS = 100 * NS_PER_MS,
    PERIODS_PER_THREAD = 128,
};

static inline int64_t period_of_run(int64_t first_ns, int64_t recorded_ns)
{
    int64_t wanted = recorded_ns < FULL_RATE_NS ? 0 : recorded_ns / PERIODS_PER_RUN;
    return MAX(first_ns, MIN(wanted, LONGEST_PERIOD_NS));
}

/* A thread that has run little, such as one that a script starts late, would fall between the
 * run's samples. */
static inline int64_t period_of_thread(int64_t first_ns, int64_t run_period_ns, int64_t cpu_ns)
{
    return MAX(first_ns, MIN(cpu_ns / PERIODS_PER_THREAD, run_period_ns));
}
