/* I/O by file, with the files of one pattern in one row. Its sizes are totals, not means. */
#pragma once

#include "reports/analysis/view.h"

/* People see at most `most_rows`, and none that took less than `least_seconds` on every rank. */
struct table *add_io_by_file(const struct model *model, table_list *tables, const char *key,
                             size_t most_rows, double least_seconds);
