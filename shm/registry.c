/* Runs in the signal handler: calls only string functions. */
#include "shm/registry.h"

#include "base/table.h"

uint64_t hash_bytes(uint64_t hash, const void *data, size_t size)
{
    for (const unsigned char *byte = data; size--; byte++)
        hash = (hash ^ *byte) * UINT64_C(0x100000001b3) + 1;
    return hash;
}

uint32_t registry_add_module(struct shm *shm, const struct module_identity *identity)
{
    size_t path_size = strlen(identity->path) + 1;
    uint64_t fingerprint = hash_bytes(identity->layout_hash, identity->path, path_size);
    fingerprint = hash_bytes(fingerprint, identity->build_id, identity->build_id_size);
    uint32_t count = MIN(atomic_load(&shm->module_count), SHM_MAX_MODULES);
    for (uint32_t i = 0; i < count; i++)
        if (atomic_load(&shm->modules[i].ready) && shm->modules[i].fingerprint == fingerprint) {
            shm->modules[i].pid = identity->pid;
            return i + 1;
        }
    if (count == SHM_MAX_MODULES || atomic_load(&shm->path_bytes_used) >= SHM_PATH_BYTES)
        return 0;

    uint32_t path = atomic_fetch_add(&shm->path_bytes_used, path_size);
    uint32_t index = atomic_fetch_add(&shm->module_count, 1);
    if (path + path_size > SHM_PATH_BYTES || index >= SHM_MAX_MODULES)
        return 0;
    struct shm_module *module = &shm->modules[index];
    memcpy(&shm->paths[path], identity->path, path_size);
    module->path = path;
    module->pid = identity->pid;
    module->flags = identity->flags;
    module->fingerprint = fingerprint;
    module->build_id_size = MIN(identity->build_id_size, SHM_BUILD_ID_BYTES);
    if (module->build_id_size)
        memcpy(module->build_id, identity->build_id, module->build_id_size);
    atomic_store(&module->ready, true);
    return index + 1;
}

struct shm_thread *registry_claim_thread(struct shm *shm)
{
    for (uint32_t i = 0; i < SHM_MAX_THREADS; i++) {
        uint32_t free = SLOT_FREE;
        if (atomic_load_explicit(&shm->slot_states[i], memory_order_relaxed) != SLOT_FREE ||
            !atomic_compare_exchange_strong(&shm->slot_states[i], &free, SLOT_CLAIMED))
            continue;
        uint32_t used = atomic_load(&shm->slots_used);
        while (used <= i && !atomic_compare_exchange_weak(&shm->slots_used, &used, i + 1))
            continue;
        struct shm_thread *slot = &shm->threads[i];
        memset(slot, 0, sizeof *slot);
        slot->id = atomic_fetch_add(&shm->last_thread_id, 1) + 1;
        return slot;
    }
    atomic_fetch_add(&shm->unsampled_threads, 1);
    return NULL;
}

void slot_switch_recording(struct shm_thread *slot, bool on, int64_t now_ns)
{
    if (recording_switch(&slot->recording, on, now_ns) != on)
        slot->switched_ns = now_ns;
}

void registry_switch_recording(struct shm *shm, int32_t pid, bool on, int64_t now_ns)
{
    for (uint32_t i = 0; i < MIN(atomic_load(&shm->slots_used), SHM_MAX_THREADS); i++)
        if (shm->slot_states[i] != SLOT_FREE && (!pid || shm->threads[i].pid == pid))
            slot_switch_recording(&shm->threads[i], on, now_ns);
}
