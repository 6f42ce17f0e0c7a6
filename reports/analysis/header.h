/* What people read before any view: the run, how far to trust its numbers, and the notes. */
#pragma once

#include "reports/analysis/view.h"

table_list header_tables(const struct analysis *analysis);
