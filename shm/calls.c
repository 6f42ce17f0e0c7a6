#include "shm/calls.h"

#include "base/table.h"
#include "shm/registry.h"

enum {
    MOST_PROBES = 64,
    TREE_SHARE = 4, /* calls may fill a quarter of the tree */
    MOST_WITH_NODES = SHM_MAX_CALLS / 4 * 3,
};

_Static_assert(SHM_FILE_PATH_BYTES <= 1 << FILE_BITS, "a file's number is a detail");
_Static_assert(CALL_COUNT < 1 << ID_BITS, "an id lies above the detail");

uint32_t calls_node_of(struct shm *shm, struct shm_calls *calls, const struct stack *stack,
                       struct tree_path *path)
{
    unsigned made = 0;
    bool may_grow = calls->nodes_made < shm->entry_capacity / TREE_SHARE;
    uint32_t node = tree_node_within(shm, stack, path, may_grow, &made);
    if (made)
        calls->nodes_made += made;
    if (!node)
        shm->notices[NOTICE_CALL_STACKS_FULL] = true;
    return node;
}

/* Two threads that race for one key make two entries, which the report adds up. */
static __attribute__((noinline)) struct shm_call *make_entry(struct shm_calls *calls,
                                                             _Atomic uint32_t *slot, uint64_t site,
                                                             uint32_t node, uint64_t what)
{
    if (calls_entry_count(calls) >= (node ? MOST_WITH_NODES : SHM_MAX_CALLS))
        return NULL;
    uint32_t index = CALL_COUNT + atomic_fetch_add(&calls->placed_count, 1);
    if (index >= SHM_MAX_CALLS)
        return NULL;
    struct shm_call *entry = &calls->entries[index];
    entry->site = site;
    entry->node = node;
    entry->what = what;
    atomic_compare_exchange_strong(slot, &(uint32_t){0}, index);
    return entry;
}

static inline struct shm_call *find_or_make(struct shm_calls *calls, uint64_t site, uint32_t node,
                                            uint64_t what)
{
    uint64_t hash = (site + ((uint64_t)node << 24) + what * UINT64_C(0xc2b2ae3d27d4eb4f)) *
                    UINT64_C(0x9e3779b97f4a7c15);
    for (unsigned probe = 0; probe < MOST_PROBES; probe++) {
        _Atomic uint32_t *slot = &calls->slots[((hash >> 44) + probe) % SHM_CALL_SLOTS];
        uint32_t index = atomic_load_explicit(slot, memory_order_acquire);
        if (!index)
            return make_entry(calls, slot, site, node, what);
        struct shm_call *entry = &calls->entries[index % SHM_MAX_CALLS];
        if (atomic_load_explicit(&entry->what, memory_order_relaxed) == what &&
            entry->node == node && entry->site == site)
            return entry;
    }
    return NULL;
}

struct shm_call *calls_find(struct shm *shm, struct shm_calls *calls, uint64_t site, uint32_t node,
                            uint64_t what)
{
    struct shm_call *entry = find_or_make(calls, site, node, what);
    if (entry)
        return entry;
    if (!shm->notices[NOTICE_CALLS_FULL])
        shm->notices[NOTICE_CALLS_FULL] = true;
    if (node && (entry = find_or_make(calls, site, 0, what)))
        return entry;
    entry = &calls->entries[what_id(what)];
    atomic_store_explicit(&entry->what, call_what(what_id(what), 0, THREAD_ID_POOL),
                          memory_order_relaxed);
    return entry;
}

uint32_t calls_add_file(struct shm_calls *calls, const char *path)
{
    size_t size = strlen(path) + 1;
    uint64_t hash = hash_bytes(0, path, size);
    uint32_t made = 0;
    for (unsigned probe = 0; probe < MOST_PROBES; probe++) {
        _Atomic uint32_t *slot = &calls->files[((hash >> 20) + probe) % SHM_FILE_SLOTS];
        uint32_t found = atomic_load(slot);
        if (!found && !made) {
            if (atomic_load(&calls->file_path_bytes_used) >= SHM_FILE_PATH_BYTES)
                return 0;
            made = atomic_fetch_add(&calls->file_path_bytes_used, size) + 1;
            if (made + size > SHM_FILE_PATH_BYTES)
                return 0;
            memcpy(&calls->file_paths[made - 1], path, size);
        }
        if (!found && atomic_compare_exchange_strong(slot, &found, made))
            return made;
        if (found + size <= SHM_FILE_PATH_BYTES &&
            memcmp(&calls->file_paths[found - 1], path, size) == 0)
            return found;
    }
    return 0;
}
