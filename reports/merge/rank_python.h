/* A rank's time by line of Python and by what it did there, and how its threads contend for the GIL
 * and, in BLAS, for cores. */
#pragma once

#include "reports/merge/rank_state.h"

/* Both take a cell of any thread's time, on or off the CPU. The first is for those that the filters
 * leave, and the second for all. */
void rank_python_add_time(struct rank_state *rank, const struct profile_cell *cell,
                          const struct resolved_stack *stack);
void rank_contention_add(struct rank_state *rank, const struct profile_cell *cell,
                         const struct resolved_stack *stack);

/* Once all the cells are in. */
struct contention rank_contention(const struct rank_state *rank);
