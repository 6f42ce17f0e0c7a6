#pragma once

#include "format/profile.h"
#include "launcher/accounting/run.h"

/* Warns of regions that do not nest, and of all that kept regions from being recorded. */
void regions_warn(const struct run *run, const struct profile *profile);
