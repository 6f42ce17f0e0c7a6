/* The call tree or the tree of regions, as a list in which each node is followed by those below it.
 * Node 0 is the root above all, with the total. */
#pragma once

#include "reports/model/model.h"

struct tree_node {
    uint32_t parent;
    uint32_t depth;
    uint32_t source; /* its context or region in the model */
    uint32_t function;
    const char *name;
    struct spread inclusive;
    struct spread exclusive;
    double calls;
    struct spread calls_on_ranks;
    bool is_small; /* under 1% of the total on every rank, as far as the spreads tell */
};

typedef ARRAY(struct tree_node) tree;

/* The largest child first. With `from_main`, without the frames that start a process or a thread.
 */
tree tree_of_contexts(const struct model *model, enum clock_kind clock, bool from_main);
/* In the order of first entry, under `main` unless the program has such a region itself. */
tree tree_of_regions(const struct model *model);
/* The regions if they come first in the profile, else the call tree. */
tree tree_for_export(const struct model *model, enum clock_kind clock, bool *has_regions);

/* Whether the context only starts a process or a thread, given that all above it do. */
bool context_is_start_code(const struct model *model, uint32_t context);
/* The same, provided that nothing is charged to it. */
bool context_may_be_start_code(const struct model *model, uint32_t context);

/* By node. Caliper's readers tell siblings apart by name alone, so a second of one name gets a
 * number. */
word_list tree_distinct_names(const tree *nodes);
