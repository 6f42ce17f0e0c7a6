/* The POP efficiencies of some of a run's epochs. */
#pragma once

#include "reports/analysis/time_axis/epoch_profile.h"
#include "reports/model/efficiency.h"

/* It has the factors that the whole run has. A range that is mostly MPI's start or end has none. */
struct efficiency efficiency_in_range(const struct model *model, struct epoch_range range);
