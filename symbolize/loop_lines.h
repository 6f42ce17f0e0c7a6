/* Where in the source a function's loops are, and which of them are versions of one loop there. */
#pragma once

#include "symbolize/loop_nest.h"
#include "symbolize/loops.h"

/* Fills in each loop's `version_of`, anchor and lines. Returns as dwarf_positions_find() does. */
bool loop_lines_find(struct function_loops *found, const struct flow_graph *graph,
                     const struct loop_nest *nest, struct dwarf_index *dwarf);
