/* What the page shows by rank. types.d.ts describes each. */
#pragma once

#include "reports/page/page_names.h"
#include "reports/page/page_series.h"

json_t *page_ranks(const struct model *model);
/* The functions that are largest on any one rank. */
json_t *page_heat_rows(const struct page_measure *measure, struct page_names *names);
/* NULL if no message was counted. */
json_t *page_peers(const struct model *model);
