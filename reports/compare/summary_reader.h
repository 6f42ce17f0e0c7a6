/* Makes a run's summary from its report: the facts, the totals, and the functions, call paths and
 * regions. It reads the reports of every release. */
#pragma once

#include "reports/compare/records.h"
#include "reports/compare/run_summary.h"

/* Which amounts of the parts are wanted. */
struct part_measure {
    const char *name; /* TIME_MEASURE, CPU_MEASURE or a metric's */
    bool is_of_all_threads;
};

/* Whether no other metric took time's place in it. */
bool source_is_in_time(struct report_source *source);

/* NULL if the source then has an error. */
struct run_summary *summary_read(struct report_source *source);
/* Adds no list for what the report does not have, such as the parts of another metric than the one
 * that it was made with. A failure is the source's error. */
void summary_read_parts(struct run_summary *summary, struct report_source *source,
                        struct part_measure measure);
