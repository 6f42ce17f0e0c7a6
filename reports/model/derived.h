/* Ratios and rates, for whichever of their events were collected. */
#pragma once

#include "reports/model/model.h"

struct derived_metric {
    const char *name;
    size_t numerator;   /* an index into the overview's events */
    size_t denominator; /* likewise, or PER_CPU_SECOND */
    double scale;
    /* For a function, which lacks its part of what no sample stands for. NAN if that is nearly all.
     */
    double correction;
};

#define PER_CPU_SECOND SIZE_MAX

typedef ARRAY(struct derived_metric) derived_metrics;

derived_metrics derived_metrics_of(const struct model *model);
/* `function` is NULL for totals. NAN where the denominator is 0. */
double derived_value(const struct derived_metric *metric, const struct function *function,
                     const double *events, double cpu_seconds);
