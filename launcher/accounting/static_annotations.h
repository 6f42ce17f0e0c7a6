/* An annotation library that is linked into the program is called through no table, so the sampler
 * cannot stand in for it. */
#pragma once

#include "format/profile.h"

/* Warns, with the remedy, of each that the main thread's program holds. */
void static_annotations_warn(const struct profile *profile);
