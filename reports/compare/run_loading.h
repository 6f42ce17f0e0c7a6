/* Turns an experiment or a saved report into a summary. Only the summary stays in memory. */
#pragma once

#include "reports/analysis/view.h"
#include "reports/compare/run_paths.h"
#include "reports/compare/summary_parts.h"

/* What is wanted of every run, and what was learnt from those loaded so far. */
struct run_loader {
    const struct groups *groups;
    struct selection selection;
    struct report_settings settings; /* its views are those without a usual list */
    struct part_measure measure;
    bool has_saved_report; /* so views are compared by their lists, also those of experiments */

    /* A filter's name need only be in one run, since code comes and goes. */
    bool filter_fits;
    struct error *filter_error; /* with the first run that it does not fit; the caller frees it */
};

/* `*summary` starts as NULL. Free it also after an error. */
struct error *run_load(struct run_loader *loader, const struct run_path *run,
                       struct run_summary **summary);
