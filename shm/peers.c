#include "shm/peers.h"

#include "base/table.h"

enum { MOST_PROBES = 64 };

/* Two threads that race for one key make two entries, which the report adds up. */
static uint32_t make_entry(struct shm_peers *peers, _Atomic uint32_t *slot, uint32_t key)
{
    if (peers_entry_count(peers) == SHM_MAX_PEERS)
        return NO_PEER_ENTRY;
    uint32_t index = FIRST_PEER_ENTRY + atomic_fetch_add(&peers->made_count, 1);
    if (index >= SHM_MAX_PEERS)
        return NO_PEER_ENTRY;
    peers->entries[index].key = key;
    atomic_compare_exchange_strong(slot, &(uint32_t){0}, index);
    return index;
}

/* A key is its own hash, so that near ranks share a page. */
static uint32_t find_or_make(struct shm_peers *peers, uint32_t key)
{
    for (uint32_t probe = 0; probe < MOST_PROBES; probe++) {
        _Atomic uint32_t *slot = &peers->slots[(key + probe * 7919) % COUNT_OF(peers->slots)];
        uint32_t index = atomic_load(slot) % SHM_MAX_PEERS;
        if (!index)
            return make_entry(peers, slot, key);
        if (peers->entries[index].key == key)
            return index;
    }
    return NO_PEER_ENTRY;
}

uint32_t peers_find(struct shm_peers *peers, int rank, bool is_fetched)
{
    uint32_t index = rank < 0 ? NO_PEER_ENTRY : find_or_make(peers, peer_key(rank, is_fetched));
    return index ? index : (uint32_t)SENT_TO_UNKNOWN_PEER + is_fetched;
}
