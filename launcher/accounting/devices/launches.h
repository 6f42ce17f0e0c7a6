/* Who asked for a device's work. A launch is kept until its work has long been reported. */
#pragma once

#include "base/map.h"
#include "launcher/accounting/devices/backward_pass.h"

struct launch {
    struct host_place place;
    int32_t tid;
    bool is_paused;
    int64_t time_ns;
};

/* All zeros to begin with. When the newer generation is full, the older one goes. */
struct launches {
    struct launch_generation {
        ARRAY(struct launch) list;
        struct map numbers;
    } newer, older;
    struct map callers; /* by a launch's node */
    struct backward_passes passes;
};

void launches_add(struct launches *launches, const struct device_event *launch);
/* Its stack ends in the code that called the GPU's runtime. All zeros if it is not known. */
struct launch launches_find(struct launches *launches, const struct watch *watch,
                            const struct device_event *work);
