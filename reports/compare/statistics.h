/* How sure a difference in time is. docs/comparing.md has the reasoning. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* One time, summed over a side's runs. A run without it counts as zero. */
struct measurement {
    double sum;
    double squares;
    double sampling_variance;
};

struct change {
    double base;
    double now;
    double seconds; /* now, less the base times its factor */
    double deviation;
    double low;
    double high;
};

struct change_inputs {
    struct measurement sides[2];
    size_t runs[2];
    double base_factor;
    double disturbance;      /* seconds by which other work on the machine may have moved it */
    double false_alarm_rate; /* in each direction */
};

struct change change_of(const struct change_inputs *inputs);

static inline bool change_is_significant(const struct change *change)
{
    return change->low > 0 || change->high < 0;
}
