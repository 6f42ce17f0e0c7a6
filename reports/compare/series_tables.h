/* The tables of a trend and of scaling. */
#pragma once

#include "reports/compare/comparison.h"

/* For a comparison without one, these two add only what makes its key null in JSON. */
void add_trend_tables(table_list *tables, const struct comparison *comparison,
                      const struct report_settings *settings);
void add_scaling_tables(table_list *tables, const struct comparison *comparison,
                        const struct report_settings *settings);

/* Two of the tables of scaling. `key` is that of the functions or of the paths. */
void add_scaling_points(table_list *tables, const struct comparison *comparison);
void add_losses(table_list *tables, const struct comparison *comparison, const char *key,
                const struct report_settings *settings);
