/* Entering modules and threads in shared memory. Lock-free. Runs in the signal handler: calls only
 * string functions. */
#pragma once

#include <stddef.h>

#include "shm/layout.h"

struct module_identity {
    const char *path;
    const void *build_id;
    size_t build_id_size;
    uint64_t layout_hash; /* tells apart builds that have no id */
    unsigned flags;
    int32_t pid;
};

/* The module's number, the same for every process of the rank; 0 if the table is full. */
uint32_t registry_add_module(struct shm *shm, const struct module_identity *identity);

/* A zeroed slot with a new id, to fill in and then publish; NULL if none is free. */
struct shm_thread *registry_claim_thread(struct shm *shm);

static inline _Atomic uint32_t *slot_state(struct shm *shm, const struct shm_thread *slot)
{
    return &shm->slot_states[slot - shm->threads];
}

void slot_switch_recording(struct shm_thread *slot, bool on, int64_t now_ns);
/* For all threads of one process, or with a `pid` of 0 for all of the rank. */
void registry_switch_recording(struct shm *shm, int32_t pid, bool on, int64_t now_ns);

uint64_t hash_bytes(uint64_t hash, const void *data, size_t size);
