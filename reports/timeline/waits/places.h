/* Numbers the places of wait states, and finds those of a timeline's stacks. It works on a model of
 * its own, since resolving a stack adds to a model, and the report's is being read. */
#pragma once

#include "reports/model/model.h"

struct place_finder {
    struct wait_states *states;
    struct map numbers; /* by function and site */
};

/* One rank's stacks. */
struct rank_stacks {
    struct profile frames; /* only its named frames, and the count of its modules */
    uint32_t *modules;
    ARRAY(struct traced_node) nodes; /* numbered from 1 */
};

/* Gives `states` its names, and its first places. */
struct place_finder place_finder_new(const struct model *model, struct wait_states *states);
uint32_t place_number(struct place_finder *finder, uint32_t function, uint32_t site);

/* Takes the profile's named frames over. */
struct rank_stacks rank_stacks_new(struct place_finder *finder, struct profile *profile);
void rank_stacks_free(struct rank_stacks *stacks);
/* With the fields of a node's record. False if they make no sense. */
bool rank_stacks_add(struct rank_stacks *stacks, uint64_t distance, uint64_t module,
                     uint64_t address);

/* Where tables charge a sample at that node; PLACE_FEW_SAMPLES for no node. */
uint32_t place_of_sample(struct place_finder *finder, struct rank_stacks *stacks, uint64_t node);
/* The site of a call that is made from that node; 0 for no node. */
uint32_t site_of_caller(struct place_finder *finder, struct rank_stacks *stacks, uint64_t node);
