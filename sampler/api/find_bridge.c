#include "sampler/api/find_bridge.h"

#include <stdlib.h>

#include "shm/layout.h"

const struct bridge *_Atomic known_bridge;
_Atomic bool bridge_is_settled;

const struct bridge *look_for_bridge(void)
{
    known_bridge = (const struct bridge *)getenv(BRIDGE_VARIABLE);
    /* Another library's constructor can run before a preloaded sampler has started. */
    bridge_is_settled = known_bridge || !getenv(SESSION_VARIABLE);
    return known_bridge;
}
