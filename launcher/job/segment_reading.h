/* Reads the shared memory, which the program can have damaged, so every index is checked. */
#pragma once

#include "format/profile.h"
#include "launcher/job/segment.h"

/* NULL unless the module is complete in shared memory. The caller frees these. */
char *shared_module_path(const struct shm *shm, uint32_t module);
char *shared_module_id(const struct shm *shm, uint32_t module);
uint32_t shared_entry_count(const struct segment *segment);
/* Of an entry below that count. 0 for the root, and for a parent that makes no sense. */
uint32_t shared_parent(const struct segment *segment, uint32_t entry);
void shared_modules_copy(const struct shm *shm, struct profile *profile);
/* The text at this offset, which the caller frees; "" past the end. */
char *shared_name(const struct shm *shm, uint32_t offset);
/* The name of the named frame with this key, which the caller frees; "" for any other key. */
char *shared_frame_name(const struct shm *shm, uint64_t key);
void shared_named_frames_copy(const struct shm *shm, struct profile *profile);
