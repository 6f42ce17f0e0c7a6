/* Where a counted call with a whole stack came from: its path of functions, and its nearest
 * callers. Each is worked out once, since most ranks have the same ones. */
#pragma once

#include "reports/merge/rank_state.h"

enum { MOST_WRAPPERS = 6 };

struct call_route {
    uint32_t path; /* one of the call tables' paths: from the root down to the caller */
    /* The call's own site, then that of the call to its function, and so on outwards. */
    uint32_t site_count;
    uint32_t sites[MOST_WRAPPERS + 1];
    uint32_t wrappers[MOST_WRAPPERS + 1]; /* for each, the path of the earlier sites' functions */
};

/* The call's node must have been resolved. This also notes the call edges on its stack. The pointer
 * lasts until the next call. */
const struct call_route *call_route_of(struct rank_state *rank, const struct profile_call *call,
                                       enum call_group group, uint32_t site, uint32_t called);
