/* Follows chains of waits to their first causes. */
#pragma once

#include "reports/model/wait_states.h"

/* A charge to an MPI call stays with it by the share of its time that is no waiting. The rest goes
 * on to the causes of that waiting. Each place's charges keep their sum, and all are sorted. */
void charges_pass_on(struct wait_states *states);
