/* Divides the final weight of each of a profile's cells among the epochs.
 *
 * A sampled cell divides as its growth in the log does. A wait is logged only once it has been
 * seen, so the part of it that overfills its thread's epoch moves back in time. A cell that
 * accounting added has no log: it goes where its thread has time that nothing else explains. */
#pragma once

#include "launcher/accounting/epoch_log.h"

struct stretch {
    int64_t from_ns;
    int64_t to_ns;
};

/* A cell of the shared tree whose time the profile leaves out, because recording was paused. */
struct paused_cell {
    uint32_t entry;
    uint32_t thread; /* an index into the profile's threads */
};

struct epoch_sources {
    const struct epoch_log *log;
    struct stretch run;
    struct stretch *lives; /* of each of the profile's threads */
    ARRAY(struct paused_cell) paused;
};

/* Fills in the profile's epochs, and its peak memory by epoch. */
void epochs_spread(const struct epoch_sources *sources, struct profile *profile);
