/* What other views take from the view of the call tree. */
#pragma once

#include "reports/analysis/labels.h"
#include "reports/analysis/view.h"
#include "reports/model/tree.h"

/* The JSON report's list `calltree`: both clocks of each context, parents first. */
struct table *add_calltree_list(const struct analysis *analysis, table_list *tables);
/* For the nodes that are not small, or for all. */
struct labels tree_labels(const struct model *model, const tree *nodes, bool shows_all);
