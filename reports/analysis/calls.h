/* What the default view takes from the views of wrapped calls. */
#pragma once

#include "reports/analysis/view.h"

/* The top rows of each group's calls, for people. */
void add_call_summaries(const struct analysis *analysis, table_list *tables);
