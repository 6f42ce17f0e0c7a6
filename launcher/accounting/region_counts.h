#pragma once

#include "format/profile.h"
#include "launcher/accounting/run.h"

/* Copies the paths, under the numbers that they have in shared memory. Call it before the cells
 * that name them are copied. */
void regions_copy_paths(const struct segment *segment, struct profile *profile);

/* Adds each thread's exact times and counts, once the cells are final. A count that could not be
 * read exactly comes from the cells. */
void regions_copy_times(const struct run *run, const struct watched_thread *main,
                        struct profile *profile);
