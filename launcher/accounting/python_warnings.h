/* Says why a rank that ran Python has stacks without its functions. */
#pragma once

#include "format/profile.h"
#include "launcher/accounting/run.h"

void python_warn(const struct run *run, const struct profile *profile);
