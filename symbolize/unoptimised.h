/* Tells from the machine code alone that a function was compiled without optimisation, since a
 * stripped file does not record the flags, and clang records none anyway. */
#pragma once

#include "symbolize/flow_graph.h"

bool code_is_unoptimised(const struct flow_graph *graph);
