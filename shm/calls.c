#include "shm/calls.h"

#include "base/table.h"
#include "shm/registry.h"

enum { MOST_PROBES = 32 };

struct shm_call *calls_find(struct shm *shm, uint64_t site, uint64_t what)
{
    uint64_t hash = (site + what * UINT64_C(0xc2b2ae3d27d4eb4f)) * UINT64_C(0x9e3779b97f4a7c15);
    for (unsigned probe = 0; site && probe < MOST_PROBES; probe++) {
        struct shm_call *entry = &shm->calls[((hash >> 40) + probe) % SHM_MAX_CALLS];
        uint64_t found = atomic_load_explicit(&entry->site, memory_order_relaxed);
        if (found == site && atomic_load_explicit(&entry->what, memory_order_relaxed) == what)
            return entry;
        /* Two that race for one key make two entries, which the report adds up. */
        if (!found && atomic_compare_exchange_strong(&entry->site, &found, site)) {
            atomic_store(&entry->what, what);
            return entry;
        }
    }
    struct shm_call *unknown = &shm->calls[SHM_MAX_CALLS + what_id(what)];
    atomic_store_explicit(&unknown->what, call_what(what_id(what), 0, THREAD_ID_POOL),
                          memory_order_relaxed);
    return unknown;
}

uint32_t calls_add_file(struct shm *shm, const char *path)
{
    size_t size = strlen(path) + 1;
    uint64_t hash = hash_bytes(0, path, size);
    uint32_t made = 0;
    for (unsigned probe = 0; probe < MOST_PROBES; probe++) {
        _Atomic uint32_t *slot = &shm->files[((hash >> 20) + probe) % SHM_MAX_FILES];
        uint32_t found = atomic_load(slot);
        if (!found && !made) {
            if (atomic_load(&shm->file_path_bytes_used) >= SHM_FILE_PATH_BYTES)
                return 0;
            made = atomic_fetch_add(&shm->file_path_bytes_used, size) + 1;
            if (made + size > SHM_FILE_PATH_BYTES)
                return 0;
            memcpy(&shm->file_paths[made - 1], path, size);
        }
        if (!found && atomic_compare_exchange_strong(slot, &found, made))
            return made;
        if (found + size <= SHM_FILE_PATH_BYTES &&
            memcmp(&shm->file_paths[found - 1], path, size) == 0)
            return found;
    }
    return 0;
}
