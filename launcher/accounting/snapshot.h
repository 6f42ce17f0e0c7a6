/* Copies the shared tree, as it is at this instant, into a profile. */
#pragma once

#include "format/profile.h"
#include "launcher/accounting/run.h"

/* A module that has no build id gets an empty id. */
struct profile snapshot_take(struct run *run);

/* NULL unless the module is complete in shared memory. The caller frees these. */
char *shared_module_path(const struct shm *shm, uint32_t module);
char *shared_module_id(const struct shm *shm, uint32_t module);
uint32_t shared_entry_count(const struct segment *segment);
void shared_modules_copy(const struct shm *shm, struct profile *profile);
