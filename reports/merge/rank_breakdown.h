/* Adds a rank to the model's breakdown. Only for a model that keeps one. */
#pragma once

#include "reports/merge/call_kinds.h"
#include "reports/merge/rank_state.h"

/* Once the rank's measures are known. */
void rank_breakdown_begin(struct rank_state *rank);
/* Cells come in their order. Both take a complete stack. */
void rank_breakdown_add_cell(struct rank_state *rank, const struct profile_cell *cell,
                             const struct resolved_stack *stack);
void rank_breakdown_add_call(struct rank_state *rank, const struct profile_call *call,
                             enum call_group group, const struct resolved_stack *stack);
void rank_breakdown_end(struct rank_state *rank);
