/* The JSON report's list `regions`: each path of regions, parents first. */
#pragma once

#include "reports/analysis/view.h"

struct table *add_region_list(const struct analysis *analysis, table_list *tables);
