/* Adds a rank's threads and its sampled cells to the model. */
#pragma once

#include "reports/merge/rank_state.h"

/* Numbers the threads and adds their rows. Returns one for each, which the caller frees. */
struct thread_use *rank_threads_begin(struct model *model, const struct profile *profile);
void rank_cells_add(struct rank_state *rank);
