/* The JSON report's list `calltree`: both clocks of each context, parents first. */
#pragma once

#include "reports/analysis/view.h"

struct table *add_calltree_list(const struct analysis *analysis, table_list *tables);
