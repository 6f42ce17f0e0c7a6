/* A comparison as typed tables. They refer to the comparison and the settings. */
#pragma once

#include "reports/compare/comparison.h"

/* The listed ones make the JSON. People see the others too, unless -O chooses views. */
table_list comparison_tables(const struct comparison *comparison,
                             const struct report_settings *settings);
/* Those of one view, which the comparison must have. The first is its CSV. */
table_list comparison_view_tables(const struct comparison *comparison, const struct view *view,
                                  const struct report_settings *settings);
/* What people see: the tables of the views that -O chose and the comparison has, or the usual. */
table_list comparison_shown_tables(const struct comparison *comparison,
                                   const struct report_settings *settings);

/* The facts that differ between the first side and the last, as `key`, `base` and `new`. */
struct table *add_differences(table_list *tables, const struct comparison *comparison);
