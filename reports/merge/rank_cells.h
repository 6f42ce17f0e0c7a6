/* Adds a rank's sampled cells to the model. */
#pragma once

#include "reports/merge/rank_state.h"

void rank_cells_add(struct rank_state *rank);
