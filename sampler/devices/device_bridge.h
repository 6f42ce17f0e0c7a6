/* What the sampler offers to a library that watches a vendor's GPUs from the program's namespace.
 * Both come from one build. */
#pragma once

#include "shm/device_queue.h"

/* No environment can hold this. getenv gives the bridge for it under -g gpu. */
#define DEVICE_BRIDGE_VARIABLE "=prun devices"

struct device_bridge {
    /* The vendor's interface has room for one tool. `give_way` is called whenever a thread is about
     * to take it. False if the program has done so already. */
    bool (*claim)(void (*give_way)(void));
    /* Notes the calling thread's stack and region. */
    void (*launch)(uint32_t correlation);
    /* Fills in the process. */
    void (*post)(struct device_event event);
    uint32_t (*keep_text)(const char *text);
    void (*count_lost)(uint64_t records);
    void (*notice)(enum notice notice);
};
