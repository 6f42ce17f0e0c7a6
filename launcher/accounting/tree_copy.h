/* Copies nodes of the tree in shared memory into a profile, on demand, so that the profile has only
 * those that something hangs on. The program can have damaged the tree, so all is checked. */
#pragma once

#include "format/profile.h"
#include "launcher/job/segment.h"

struct tree_copy {
    const struct shm *shm;
    struct profile *profile;
    uint32_t entry_count; /* when the copy began; later entries are left out */
    uint32_t *numbers;    /* of each entry's node in the profile; 0 until it is copied */
    uint16_t *depths;
};

/* Copy the modules after this, so that every module that those entries name is there. */
struct tree_copy tree_copy_begin(const struct segment *segment, struct profile *profile);
/* The number in the profile of this entry's node, which is copied with its ancestors if need be. 0
 * for the root, and for an entry that makes no sense. */
uint32_t tree_copy_node(struct tree_copy *copy, uint32_t entry);
void tree_copy_end(struct tree_copy *copy);
