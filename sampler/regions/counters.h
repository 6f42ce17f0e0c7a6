#pragma once

#include "sampler/regions/state.h"

/* False if they cannot be read. */
bool region_counters_read(struct thread *thread, struct counter_reading *readings);
/* The thread's counts so far. What a shared counter missed since the last call is made up for at
 * the rate of that stretch, or else of `record`, which had it. */
const int64_t *region_counters_estimate(struct region_counters *counters, uint32_t record,
                                        const struct counter_reading *readings);
void region_counters_close(struct region_counters *counters);
