/* --compare, --trend and --scaling. */
#pragma once

#include "reports/cli/request.h"

/* Returns the exit status. */
int compare_runs(const struct request *request, const struct groups *groups);
