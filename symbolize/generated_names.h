/* From the names that JIT compilers announce to the programmer's. They drop what differs between
 * two compilations of one function, so that tiers, processes and runs share a row. */
#pragma once

#include "format/profile.h"

/* Rewrites the profile's frames of generated code. */
void generated_names_tidy(struct profile *profile);
