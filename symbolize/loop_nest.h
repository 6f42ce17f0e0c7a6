/* The cycles of a flow graph, and how they nest. A loop is a strongly connected component. Those
 * inside it are the components that remain once its own ways back are cut. Unlike dominators, this
 * also finds the loops with several entries that optimisers make. */
#pragma once

#include "symbolize/flow_graph.h"

enum { DEEPEST_LOOP = 32 };

/* Loops are numbered from 1, and an outer one comes before those inside it. 0 is none. */
struct nested_loop {
    uint32_t outer;
    unsigned depth;     /* from 1 */
    number_list blocks; /* rising; with those of the loops inside */
};

struct loop_nest {
    ARRAY(struct nested_loop) loops;
    uint32_t *innermost; /* each block's loop */
};

struct loop_nest loop_nest_of(const struct flow_graph *graph);
void loop_nest_free(struct loop_nest *nest);
