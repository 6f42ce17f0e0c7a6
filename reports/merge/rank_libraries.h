/* Sums a rank's amounts by the library whose code they were taken in. */
#pragma once

#include "reports/merge/rank_state.h"

void rank_libraries_count(struct rank_state *rank, const struct resolved_stack *stack,
                          enum clock_kind clock, double amount);
/* Once all of the rank's cells have been counted. */
void rank_libraries_add(struct rank_state *rank);
