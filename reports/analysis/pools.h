/* The table of pools: time by process and by thread name. */
#pragma once

#include "reports/analysis/view.h"

/* People get it only if the run has names, or a pool of processes. */
struct table *add_pools(const struct analysis *analysis, table_list *tables);

/* Whether threads or processes that the program has named did a notable part of its work. */
bool named_pools_matter(const struct model *model);
