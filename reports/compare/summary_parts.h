/* Adds a run's functions, call paths and regions to its summary. */
#pragma once

#include "reports/compare/records.h"
#include "reports/compare/run_summary.h"

/* Which amounts of the parts are wanted. */
struct part_measure {
    const char *name; /* TIME_MEASURE, CPU_MEASURE or a metric's */
    bool is_of_all_threads;
};

/* Adds no list for what the report does not have, such as the parts of another metric than the one
 * that it was made with. A failure is the source's error. */
void summary_read_parts(struct run_summary *summary, struct report_source *source,
                        struct part_measure measure);
