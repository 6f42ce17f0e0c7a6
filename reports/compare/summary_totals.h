/* Reads the totals of a run from its report. */
#pragma once

#include "reports/compare/records.h"
#include "reports/compare/run_summary.h"

/* All but the wall time, which the summary has already. */
void summary_read_totals(struct run_summary *summary, struct report_source *source);
