/* How sure a difference between two sides is. docs/comparing.md has the reasoning. */
#pragma once

#include "reports/compare/run_summary.h"

/* One amount, summed over a side's runs. A run without it counts as zero. */
struct measurement {
    double sum;
    double squares;
    double sampling_variance;
};

/* Adds one run's amount, of which each sample stands for `sample_weight`. */
void measurement_add(struct measurement *measurement, double amount, double sample_weight);

struct change {
    double base;
    double now;
    double difference; /* now, less the base times its factor */
    double deviation;
    double low;
    double high;
};

struct change_inputs {
    struct quantity quantity;
    struct measurement sides[2];
    size_t runs[2];
    double base_factor;
    double disturbance;      /* by how much other work on the machine may have moved it */
    double window_mismatch;  /* the share by which the edges of a window may have moved it */
    double false_alarm_rate; /* in each direction */
};

struct change change_of(const struct change_inputs *inputs);

static inline bool change_is_significant(const struct change *change)
{
    return change->low > 0 || change->high < 0;
}

/* The difference in per cent of the base; NAN for what the base lacks. */
double change_percent(const struct change *change);
