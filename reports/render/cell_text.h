/* What people see of a table's columns and cells, in text and on the page. */
#pragma once

#include "reports/analysis/table.h"

typedef ARRAY(const struct column *) column_list;

/* Those with a heading, by position. The caller frees the list. */
column_list shown_columns(const struct table *table);

/* The caller frees it. */
char *cell_text(const struct table *table, const struct row *row, const struct column *column);
