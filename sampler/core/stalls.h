/* Runs in the signal handler: only computes.
 *
 * A virtual machine's host can stop a core without telling the kernel, which then counts that time
 * as the thread's CPU time. No tick and no sample comes meanwhile. Scaling the samples to such a
 * clock would spread the stall over functions that had no part in it. */
#pragma once

#include "base/table.h"
#include "base/units.h"

/* How a thread's accounts grew between two readings. */
struct clock_growth {
    int64_t cpu_ns;
    int64_t ticked_ns;
    int64_t sampled_ns; /* with the period in progress */
    int64_t switches;
};

enum { SHORTEST_STALL_NS = 8 * NS_PER_MS };

/* Each turn on a core can fall between two ticks, so only what those cannot explain is a stall. */
static inline int64_t stall_within(struct clock_growth growth, int64_t tick_ns)
{
    int64_t unseen_ns = growth.cpu_ns - MAX(growth.ticked_ns, growth.sampled_ns);
    return unseen_ns > MAX((growth.switches + 2) * tick_ns, SHORTEST_STALL_NS) ? unseen_ns : 0;
}
