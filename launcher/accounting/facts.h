/* The run's facts and scalar metrics, as a rank's file holds them. docs/format.md lists them. */
#pragma once

#include "launcher/accounting/balance.h"

json_t *facts_collect(const struct run *run, const struct watched_thread *main,
                      const struct balance *balance);
void scalars_collect(const struct run *run, const struct watched_thread *main,
                     const struct balance *balance, struct profile *profile);
