/* Adds a rank's amounts to the tree of regions, and to its program's tables of them. */
#pragma once

#include "reports/merge/rank_state.h"

/* After the cells. The rank's `region_sums` stay, for the caller to clear. */
void rank_regions_add(struct rank_state *rank);
