/* Keeps a task whose size the program decides to a small share of the recorder's time. */
#pragma once

#include "shm/layout.h"

/* All zeros allows the task at once. */
struct allowance {
    int64_t next_ns;
    int64_t began_cpu_ns;
};

static inline bool allowance_is_due(const struct allowance *allowance)
{
    return clock_ns(CLOCK_MONOTONIC) >= allowance->next_ns;
}

static inline void allowance_begin(struct allowance *allowance)
{
    allowance->began_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* `sharers` processes have the same task. */
static inline void allowance_end(struct allowance *allowance, size_t sharers)
{
    enum { REST_PER_WORK = 200 };
    int64_t cost = clock_ns(CLOCK_THREAD_CPUTIME_ID) - allowance->began_cpu_ns;
    allowance->next_ns = clock_ns(CLOCK_MONOTONIC) + cost * REST_PER_WORK * (int64_t)sharers;
}
