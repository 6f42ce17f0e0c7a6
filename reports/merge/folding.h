/* Makes room in a full call tree: see model/small_paths.h. Contexts and resolved stacks get new
 * numbers. */
#pragma once

#include "reports/merge/context_sums.h"
#include "reports/model/small_paths.h"

void fold_small_paths(struct model *model);
/* If the tree is full, or has been: the last ranks' small paths then fare like the first ones'. */
void fold_small_paths_if_due(struct model *model);
/* While the model's last rank is being added, and has these sums. */
void fold_small_paths_within_rank(struct model *model, struct context_sums *sums);
