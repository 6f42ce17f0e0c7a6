/* What other views and the findings take from -O gpu. */
#pragma once

#include "reports/analysis/view.h"

/* Whether any rank's devices did work. */
bool model_has_devices(const struct model *model);
/* The top rows, for people. */
void add_device_summaries(const struct analysis *analysis, table_list *tables);
