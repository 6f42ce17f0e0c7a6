#pragma once

#include "reports/merge/rank_state.h"

/* Appends the rank's summary to the model's. Its tables' amounts must be complete. */
void rank_summary_add(const struct rank_state *rank);
