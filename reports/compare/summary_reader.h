/* Makes a run's summary from its report, with the facts and the totals. It reads the reports of
 * every release. */
#pragma once

#include "reports/compare/records.h"
#include "reports/compare/run_summary.h"

/* NULL if the source then has an error. */
struct run_summary *summary_read(struct report_source *source);

/* The metric that the report's parts are in. */
const char *source_metric(struct report_source *source);
bool source_is_in_time(struct report_source *source);
