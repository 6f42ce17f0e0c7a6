/* What the findings that follow the run through time share. */
#pragma once

#include "reports/analysis/findings/inquiry.h"

/* Such as "refine (70%) and exp (25%)": the few largest of a sorted list, with their shares of all
 * of it. One that is nearly all comes without. The caller frees it. */
char *largest_functions_text(const struct inquiry *inquiry, const function_times *times);
