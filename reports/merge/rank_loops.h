/* Charges a rank's samples to the loops that their instructions lie in. */
#pragma once

#include "reports/merge/rank_state.h"

/* Finds the loop at the end of a complete stack. Do so whatever the filters leave out, so that one
 * report caches all that a later one needs. */
void rank_loops_locate(struct model *model, struct resolved_stack *stack);
/* For a stack that has been located. `metric` is the cell's. */
void rank_loops_count(struct rank_state *rank, const struct resolved_stack *stack,
                      enum clock_kind clock, uint32_t metric, double amount);
/* After the rank's cells. */
void rank_loops_end(struct rank_state *rank);
