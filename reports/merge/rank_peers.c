#include "reports/merge/rank_peers.h"

void rank_peers_add(struct model *model, unsigned rank, const struct profile *profile)
{
    struct peer_table *table = &model->peers;
    if (!json_is_true(json_object_get(profile->facts, COUNTS_PEERS_FACT)))
        return;
    double partners = 0, messages = 0, bytes = 0;
    ARRAY_EACH (peer, profile->peers) {
        uint32_t other = peer->number ? peer->number - 1 : UNKNOWN_PEER;
        peer_table_add(table, (struct peer_pair){peer->is_fetched ? other : rank,
                                                 peer->is_fetched ? rank : other, peer->messages,
                                                 peer->bytes});
        partners +=
            other != rank && (peer == profile->peers.items || peer[-1].number != peer->number);
        messages += (double)peer->messages;
        bytes += (double)peer->bytes;
    }
    table->counting_ranks++;
    spread_add(&table->partners, &model->overview.ranks, partners);
    spread_add(&table->messages, &model->overview.ranks, messages);
    spread_add(&table->bytes, &model->overview.ranks, bytes);
}
