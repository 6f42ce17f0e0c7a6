/* One of a program's tables of time by group and function, as CrayPat's Table 1 has it. */
#pragma once

#include "reports/analysis/view.h"

/* `kind` is one of the program's tables, and `number` counts the tables of the report from 1. */
void add_time_by_function(const struct analysis *analysis, table_list *tables,
                          const struct program *program, unsigned kind, int number);
