/* Sums what a rank's threads were doing: for the split of its time, for the efficiencies of the run
 * and of its regions, and for what a lack of cores cost it. */
#pragma once

#include "reports/merge/rank_state.h"

/* For each cell, while its stack is at hand. It fills in `rank->doings`. */
void rank_activities_note(struct rank_state *rank, const struct profile_cell *cell,
                          const struct resolved_stack *stack);
/* Once the rank's regions and its summary have been added. */
void rank_activities_add(struct rank_state *rank);
