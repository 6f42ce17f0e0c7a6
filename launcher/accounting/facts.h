/* The run's facts, as a rank's file holds them. docs/format.md lists the keys. */
#pragma once

#include "launcher/accounting/balance.h"

json_t *facts_collect(const struct run *run, const struct watched_thread *main,
                      const struct balance *balance);
