#include "launcher/accounting/peer_counts.h"

#include "shm/calls.h"

static int compare_peers(const void *left, const void *right)
{
    const struct profile_peer *a = left, *b = right;
    return a->number != b->number ? COMPARE(a->number, b->number)
                                  : COMPARE(a->is_fetched, b->is_fetched);
}

void peer_counts_copy(const struct segment *segment, struct profile *profile)
{
    const struct shm *shm = segment->shm;
    if (!segment->calls || !(shm->call_groups >> CALLS_MPI & 1) || shm->notices[NOTICE_UNKNOWN_MPI])
        return;
    json_object_set_new(profile->facts, COUNTS_PEERS_FACT, json_true());
    const struct shm_peers *peers = &segment->calls->peers;
    for (uint32_t i = SENT_TO_UNKNOWN_PEER, count = peers_entry_count(peers); i < count; i++) {
        const struct shm_peer *entry = &peers->entries[i];
        uint32_t rank = (entry->key - 1) / 2;
        bool is_known = i >= FIRST_PEER_ENTRY && rank < MAX_RANKS;
        if (entry->messages)
            *ARRAY_ADD(profile->peers) =
                (struct profile_peer){.number = is_known ? rank + 1 : 0,
                                      .is_fetched = is_known ? entry->key == peer_key(rank, true)
                                                             : i == FETCHED_FROM_UNKNOWN_PEER,
                                      .messages = entry->messages,
                                      .bytes = entry->bytes};
    }
    ARRAY_SORT(profile->peers, compare_peers);
}
