/* Adds the calls that -g counted on a rank to the model's tables of calls and of files, and to its
 * call tree if they are its measure. */
#pragma once

#include "reports/merge/call_kinds.h"
#include "reports/merge/rank_state.h"

/* After the cells, which add to the rows of sampled sites. */
void rank_calls_add(struct rank_state *rank, const struct call_kind *kinds);
