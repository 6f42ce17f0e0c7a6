/* Whether a share rises through a run, by weighted least squares. */
#pragma once

#include "reports/analysis/time_axis/epoch_profile.h"

/* A share in each epoch: `part` of `whole`. An epoch counts for its `whole`. */
struct share_series {
    const double *part;
    const double *whole;
};

struct share_trend {
    double slope;     /* for each epoch */
    double certainty; /* the slope, in its standard errors */
};

struct share_trend share_trend_of(struct share_series shares, struct epoch_range range);
/* The slope that is left on the two sides of the best single jump. A share that jumps once has
 * none, and one that rises gradually keeps its own. */
struct share_trend share_trend_beside_jump(struct share_series shares, struct epoch_range range);
