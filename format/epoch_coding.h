/* The part of a rank's file that says when: how each cell's weight divides among the epochs, and
 * the scalars' values in each. A cell's total is exact. Its division is rounded to half a sample,
 * or to 1/32 of what it has in a typical epoch, which keeps the file small. */
#pragma once

#include "format/profile.h"

struct bytes epochs_encode(const struct profile *profile);
/* False if the payload is malformed, or is not that of this profile. */
bool epochs_decode(const struct bytes *payload, struct profile *profile);
