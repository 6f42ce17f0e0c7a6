/* Ratios and rates, for whichever of their events were collected. */
#pragma once

#include "reports/overview.h"

struct derived_metric {
    const char *name;
    size_t numerator;   /* an index into the overview's events */
    size_t denominator; /* likewise, or PER_CPU_SECOND */
    double scale;
};

#define PER_CPU_SECOND SIZE_MAX

typedef ARRAY(struct derived_metric) derived_metrics;

derived_metrics derived_metrics_of(const struct overview *overview);
/* NAN where the denominator is 0. */
double derived_value(const struct derived_metric *metric, const double *events, double cpu_seconds);
