/* Adds a rank's work on its GPUs, and their idle time, to the model. */
#pragma once

#include "reports/merge/rank_state.h"

void rank_devices_begin(struct rank_state *rank);
/* For a stream's cell: makes the line that launched the work its stack's `user_site`. */
void rank_devices_locate(struct rank_state *rank, uint32_t node, struct resolved_stack *stack);
/* For any cell that the filters leave, with its complete stack. */
void rank_devices_add_cell(struct rank_state *rank, const struct profile_cell *cell,
                           const struct resolved_stack *stack);
void rank_devices_end(struct rank_state *rank, unsigned number);
