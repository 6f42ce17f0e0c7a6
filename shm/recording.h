/* Whether a thread's recording is on, and its recorded clock, which stands still while it is off.
 * One word holds both, so any thread or the launcher can switch another's. 0 is "always on". */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Twice the time spent off; or, while off, one more than twice the clock's reading. */
typedef _Atomic int64_t recording_word;

static inline bool recording_is_on(int64_t word)
{
    return !(word & 1);
}

static inline int64_t recorded_ns(int64_t word, int64_t now_ns)
{
    return recording_is_on(word) ? now_ns - word / 2 : word / 2;
}

/* Returns whether it was on. */
static inline bool recording_switch(recording_word *word, bool on, int64_t now_ns)
{
    int64_t old = atomic_load(word);
    while (recording_is_on(old) != on &&
           !atomic_compare_exchange_weak(
               word, &old, on ? 2 * (now_ns - old / 2) : 2 * recorded_ns(old, now_ns) + 1))
        continue;
    return recording_is_on(old);
}
