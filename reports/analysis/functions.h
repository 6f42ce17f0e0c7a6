/* The JSON report's list `functions`, and the cells that other lists have in common with it. */
#pragma once

#include "reports/analysis/view.h"

/* Every function on any stack, with nothing rolled up. */
struct table *add_function_list(const struct analysis *analysis, table_list *tables);

/* `self`, `total`, `cpu_self` and `cpu_total`. */
void add_clock_columns(struct table *table, const struct model *model);
void put_clocks(struct table *table, const struct model *model,
                const struct spread self[CLOCK_KINDS], const struct spread total[CLOCK_KINDS]);

/* An object with each event's count, for a nested cell. */
json_t *event_counts_json(const struct overview *overview, const double *counts);
