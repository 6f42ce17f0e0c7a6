/* The tables of the parts' changes, the largest change first. */
#pragma once

#include "reports/compare/comparison.h"

/* Of the functions, the paths or the regions. It has no rows if those could not be compared. */
struct table *add_usual_changes(table_list *tables, const struct comparison *comparison,
                                const char *key, const struct report_settings *settings);
/* Of one column of a view's table. Its key is that table's, and its part the column's key. */
void add_view_changes(table_list *tables, const struct list_change *list,
                      const struct report_settings *settings);

/* What people call a part of the functions, the paths or the regions. */
const char *usual_list_heading(const char *key);
