/* What a decoded profile must satisfy before anything follows its indexes. */
#pragma once

#include "format/profile.h"

/* Whether every index is in range, parents precede their children, and depths are bounded. */
bool profile_is_sound(const struct profile *profile);
