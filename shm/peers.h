/* What a rank has sent to each of its partners, in shared memory. Lock-free. Entries are made as
 * partners appear, so the memory that is touched follows their number and not the job's size. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { PEER_ENTRY_BITS = 18, SHM_MAX_PEERS = 1 << PEER_ENTRY_BITS };

/* Entries that every rank has. */
enum {
    NO_PEER_ENTRY, /* for MPI_PROC_NULL; nothing is added to it */
    SENT_TO_UNKNOWN_PEER,
    FETCHED_FROM_UNKNOWN_PEER,
    FIRST_PEER_ENTRY
};

struct shm_peer {
    _Atomic uint32_t key; /* peer_key(); 0 until the entry is complete */
    _Atomic uint64_t messages;
    _Atomic uint64_t bytes;
};

struct shm_peers {
    _Atomic uint32_t made_count;
    _Atomic uint32_t slots[2 * SHM_MAX_PEERS]; /* a hash table of indices into `entries` */
    struct shm_peer entries[SHM_MAX_PEERS];
};

/* What a rank fetches with a one-sided call flows the other way, so it has an entry of its own. */
static inline uint32_t peer_key(uint32_t rank, bool is_fetched)
{
    return 1 + 2 * rank + is_fetched;
}

static inline uint32_t peers_entry_count(const struct shm_peers *peers)
{
    uint32_t made = atomic_load(&peers->made_count);
    return made < SHM_MAX_PEERS - FIRST_PEER_ENTRY ? FIRST_PEER_ENTRY + made : SHM_MAX_PEERS;
}

/* The index of the entry for a rank of the whole job. That of the unknown peer for a rank below 0,
 * and if there is no room. */
uint32_t peers_find(struct shm_peers *peers, int rank, bool is_fetched);
