/* Charges the time in which a rank's devices had no work to the stacks that its processes' first
 * threads were at. Work is reported late, so recent stays are kept, and judged again as it comes.
 */
#pragma once

#include "launcher/accounting/devices/busy_time.h"
#include "launcher/accounting/devices/device_cells.h"

/* All zeros to begin with. */
struct idle_time {
    int64_t judged_ns; /* up to when */
    size_t judged_count;
    ARRAY(struct judged_stay {
        struct host_place place;
        int64_t from_ns;
        int64_t to_ns;
        int64_t weight_ns;
        int64_t idle_ns;   /* that it has been charged */
        int64_t latest_ns; /* the last end of it and of all before it */
    })
    stays;
};

/* All that those threads have done so far was without any work on a device. */
void idle_time_start(struct device_cells *cells, const struct watch *watch);

void idle_time_add_stay(struct idle_time *idle, const struct device_event *stay);
/* `busy` has changed from `changed_ns` on, and holds all work up to `known_ns`. */
void idle_time_judge(struct idle_time *idle, struct device_cells *cells,
                     const struct busy_time *busy, int64_t changed_ns, int64_t known_ns);
