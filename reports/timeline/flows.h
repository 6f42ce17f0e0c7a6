/* Pairs each send with its receive, for the arrows between them.
 *
 * MPI keeps the order of the messages from one rank to another that have the same communicator and
 * tag. Those of one size among them are called a channel here, and its nth send is its nth receive.
 * That holds only if none is missing on either side, so a channel whose two counts differ gets no
 * arrows, unless the timelines were merely cut short. */
#pragma once

#include "reports/timeline/timeline.h"

struct channel {
    uint64_t counts[2]; /* of receives and sends so far */
    uint64_t pairs;
    uint64_t first_flow;
};

struct flows {
    struct map ends; /* numbers each pair of ranks, and then that with a communicator and tag */
    struct map channel_numbers;
    ARRAY(struct channel) channels;
};

/* Replays the timelines once, to count. */
struct flows flows_find(struct model *model, const struct alignment *alignment);
/* Call it for each message of a replay. Both ends get the same number, from 1; 0 is no arrow. */
uint64_t flows_number(struct flows *flows, unsigned rank, const struct timeline_message *message);
void flows_free(struct flows *flows);
