/* The moments at which any of some streams had work, with overlap counted once. It only computes.
 */
#pragma once

#include "base/support.h"

enum { MOST_BUSY_STRETCHES = 1 << 18 };

/* All zeros is an empty one. */
struct busy_time {
    int64_t total_ns;
    int64_t forgotten_ns; /* nothing is known any more of the time before this */
    ARRAY(struct busy_stretch {
        int64_t from_ns;
        int64_t to_ns;
    })
    stretches; /* in order, and apart */
};

/* In any order. Returns how much of it is new; what lies in forgotten time is not. */
int64_t busy_time_add(struct busy_time *busy, int64_t from_ns, int64_t to_ns);
int64_t busy_time_within(const struct busy_time *busy, int64_t from_ns, int64_t to_ns);
/* Past MOST_BUSY_STRETCHES, forgets the older half. */
void busy_time_bound(struct busy_time *busy);
