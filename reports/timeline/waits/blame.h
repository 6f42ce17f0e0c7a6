/* Charges waits to the code that made the partner late.
 *
 * That is not simply what the partner did during the wait: it may have lost the time earlier, and
 * then done what both do. So the two threads' times since they last met are compared, place by
 * place. One wait may hold no sample at all, so the differences are summed over all the waits at a
 * site, and only those count that stand out from the sampling noise.
 *
 * Where the partner was late because it waited itself, the charge is passed on to the causes of the
 * waiting at that site. */
#pragma once

#include "base/map.h"
#include "reports/model/wait_states.h"
#include "reports/timeline/waits/actors.h"

/* A thread's way from a meeting to a wait. */
struct approach {
    const struct actor *actor;
    int64_t from_ns;
    int64_t to_ns;
};

struct excess_table {
    ARRAY(struct excess) rows;
    struct map numbers;
};

/* All zeros to begin with. */
struct blame {
    struct excess_table by_site;  /* of each cause */
    struct excess_table by_cause; /* on each rank */
    struct excess_table awaited;  /* the seconds of each site for each rank */
};

/* `share` of the wait, which is `seconds`, was at `place`. */
void blame_add(struct blame *blame, uint32_t place, double seconds, double share,
               const struct approach *waiter, const struct approach *late);
/* Fills in the charges and what the places say of causes and ranks, and frees `blame`. */
void blame_finish(struct blame *blame, struct wait_states *states);
