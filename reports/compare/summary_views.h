/* Adds a view's tables to a run's summary, with a list for each column of amounts. It knows no
 * view: a table's identity columns name its parts. */
#pragma once

#include "reports/analysis/view.h"
#include "reports/compare/records.h"
#include "reports/compare/run_summary.h"

/* The key of the list that every comparison has, and that this view is compared by; or NULL. */
const char *view_usual_list(const struct view *view);

/* The tables that people see of a view of this run's own model. */
void summary_read_view(struct run_summary *summary, struct report_source *source,
                       const struct view *view, const table_list *tables);
/* Only the view's lists, which is all that a saved report has. `shapes` give their columns, and may
 * be of any model. */
void summary_read_view_lists(struct run_summary *summary, struct report_source *source,
                             const struct view *view, const table_list *shapes);
