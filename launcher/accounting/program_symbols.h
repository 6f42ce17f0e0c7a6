/* What is linked into the program itself is called through no table, so the sampler cannot stand in
 * for it. Its symbols tell. */
#pragma once

#include "format/profile.h"

/* The main thread's program, on one rank only, so that the file system is spared. Else NULL. */
const char *program_to_inspect(const struct profile *profile);

/* A bit for each pattern, as in base/libraries.h, that a global symbol of the file matches. */
unsigned program_defines(const char *path, const char *const *patterns, size_t count);
