/* What is compared, how the whole changed, and the caveats. */
#pragma once

#include "reports/compare/comparison_tables.h"

table_list comparison_header_tables(const struct comparison *comparison);
