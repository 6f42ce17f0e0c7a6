/* Tables as people see them, for tables.js. types.d.ts describes them as `Table`. */
#pragma once

#include "reports/analysis/table.h"
#include "reports/render/json_writer.h"

/* More would make the page slow to open. */
enum { MOST_PAGE_ROWS = 2000 };

/* Into the open list. `name` is that of their view. Unless the view
 * `is_asked_for`, its tables are left out if they are repeats or the run lacks them. */
void write_page_tables(struct json_writer *writer, const char *name, const table_list *tables,
                       bool is_asked_for, size_t most_rows);
