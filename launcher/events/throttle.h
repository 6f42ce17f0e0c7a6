/* Once a hardware counter or a clock overflows too often in one tick, the kernel stops it until the
 * next, while its running time goes on. Only a ring buffer would be told. So periods keep well
 * clear of kernel.perf_event_max_sample_rate, and a stretch that came near it is taken for
 * throttled. */
#pragma once

#include "launcher/events/thread_event.h"

/* The overflows in one tick that stop a counter. */
uint64_t throttle_budget(void);
/* 0 for an event that needs none. */
uint64_t throttle_least_period(const struct thread_event *event);
/* The least time between samples that steering may aim at. */
int64_t throttle_least_interval_ns(void);

/* Judges the stretch from `count_at_retime` to `count`, and ends it. */
void throttle_end_stretch(struct thread_event *event);
/* At most this much of its running time so far. */
uint64_t throttle_time_ns(const struct thread_event *event);
