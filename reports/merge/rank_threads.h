/* Adds a rank's threads, and the pools that they form, to the model. */
#pragma once

#include "reports/merge/rank_state.h"

/* Numbers and selects the threads, and adds their rows. Returns one for each, which the caller
 * frees. */
struct thread_use *rank_threads_begin(struct model *model, const struct profile *profile);
/* Once the rank's cells are in. */
void rank_pools_add(const struct rank_state *rank);
