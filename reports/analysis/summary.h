/* -O summary: what limits the run, how its time splits, its memory, and its efficiency. */
#pragma once

#include "reports/analysis/view.h"

/* Only its few lines, as the default report has them. */
struct table *add_summary_lines(const struct analysis *analysis, table_list *tables);
