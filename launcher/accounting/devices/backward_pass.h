/* PyTorch launches its backward pass from threads of its own, while the script waits in
 * backward(). Their stacks are hung under that call. */
#pragma once

#include "base/map.h"
#include "launcher/watch/watch.h"
#include "shm/device_queue.h"

/* All zeros to begin with. */
struct backward_passes {
    ARRAY(struct backward_stay {
        struct host_place call;
        int64_t from_ns;
        int64_t to_ns;
    })
    stays;
    /* By node, what has been found out before. */
    struct map calls;
    struct map engines;
    struct map grafts;
};

void backward_passes_note(struct backward_passes *passes, const struct segment *segment,
                          const struct device_event *stay);
/* Changes only the place of a launch from such a thread. */
void backward_passes_adopt(struct backward_passes *passes, const struct watch *watch,
                           struct host_place *launch, int64_t time_ns);
