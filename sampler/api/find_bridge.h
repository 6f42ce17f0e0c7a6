/* For the libraries that run in the program's namespace. */
#pragma once

#include <stdatomic.h>
#include <string.h>

#include "sampler/regions/bridge.h"

#define EXPORTED __attribute__((visibility("default")))

extern const struct bridge *_Atomic known_bridge;
extern _Atomic bool bridge_is_settled;

const struct bridge *look_for_bridge(void);

/* NULL without prun. */
static inline const struct bridge *find_bridge(void)
{
    return bridge_is_settled ? known_bridge : look_for_bridge();
}

static inline struct region_mark named_mark(enum region_api api, const char *name)
{
    return (struct region_mark){.api = api, .name = name, .length = name ? strlen(name) : 0};
}

static inline void switch_process_recording(bool on)
{
    const struct bridge *bridge = find_bridge();
    if (bridge)
        bridge->record(on ? RECORDING_ON : RECORDING_OFF, true);
}
