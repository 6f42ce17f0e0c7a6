/* Tables as people see them, for tables.js. types.d.ts describes them as `Table`. */
#pragma once

#include "reports/analysis/table.h"
#include "reports/render/json_writer.h"

/* Into the open list. `name` is the title of those that have none. Unless the view
 * `is_asked_for`, its tables are left out if they are repeats or the run lacks them. */
void write_page_tables(struct json_writer *writer, const char *name, const table_list *tables,
                       bool is_asked_for);
