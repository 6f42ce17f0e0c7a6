/* Tables as CSV (RFC 4180). The columns are the keys of the rows' JSON, nested ones joined by dots.
 */
#pragma once

#include "reports/analysis/table.h"

/* The rows of every table with this key, under one line of headings; nothing if there are none. */
void print_tables_csv(FILE *out, const table_list *tables, const char *key);
