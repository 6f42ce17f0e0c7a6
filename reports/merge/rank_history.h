/* Adds a rank's epochs to the model's history. */
#pragma once

#include "reports/merge/rank_state.h"

/* Call it once the rank's cells and its activities have been added. A rank without epochs adds
 * nothing. */
void rank_history_add(struct rank_state *rank);
