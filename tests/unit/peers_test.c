#include "reports/merge/model_coding.h"
#include "reports/merge/model_merge.h"
#include "shm/peers.h"
#include "tests/unit/made_up_ranks.h"
#include "tests/unit/suites.h"

START_TEST(each_partner_has_one_entry_until_the_room_runs_out)
{
    AUTO_FREE struct shm_peers *peers = xcalloc(1, sizeof *peers);
    enum { STRIDE = 60, ROOM = SHM_MAX_PEERS - FIRST_PEER_ENTRY };
    int wrong = 0;
    for (int round = 0; round < 2; round++)
        for (int i = 0; i < ROOM; i++)
            wrong += peers_find(peers, i / 2 * STRIDE, i % 2) != FIRST_PEER_ENTRY + (uint32_t)i;
    ck_assert_int_eq(wrong, 0);
    ck_assert_uint_eq(peers_find(peers, 1, false), SENT_TO_UNKNOWN_PEER);
    ck_assert_uint_eq(peers_find(peers, -1, true), FETCHED_FROM_UNKNOWN_PEER);
    ck_assert_uint_eq(peers_entry_count(peers), SHM_MAX_PEERS);
}
END_TEST

START_TEST(only_the_largest_pairs_are_kept)
{
    enum { PAIRS = 1600003, SHUFFLE = 1000003 };
    struct peer_table table = {0};
    size_t most = 0;
    for (uint64_t i = 0; i < PAIRS; i++) {
        peer_table_add(&table, (struct peer_pair){i / 1000, i % 1000, 1, i * SHUFFLE % PAIRS});
        most = MAX(most, table.pairs.count);
    }
    peer_table_finish(&table);
    ck_assert(table.has_lost_pairs && most <= MOST_PEER_PAIRS / 2 * 3);
    ck_assert_uint_eq(table.pairs.count, MOST_PEER_PAIRS);
    ck_assert_uint_eq(table.pairs.items[0].bytes, PAIRS - 1);
    ck_assert_uint_eq(table.pairs.items[MOST_PEER_PAIRS - 1].bytes, PAIRS - MOST_PEER_PAIRS);
    free(table.pairs.items);
}
END_TEST

/* Rank 0 sends to rank 1, which also fetches from it and sends to another job. */
START_TEST(a_pair_is_one_row_whichever_batches_have_its_ranks)
{
    struct profile ranks[] = {made_up_rank(), made_up_rank()};
    TABLE_EACH (rank, ranks)
        json_object_update_new(rank->facts,
                               json_pack("{sb ss}", COUNTS_PEERS_FACT, true, "host", "a"));
    *ARRAY_ADD(ranks[0].peers) = (struct profile_peer){2, false, 3, 300};
    *ARRAY_ADD(ranks[1].peers) = (struct profile_peer){0, false, 1, 5};
    *ARRAY_ADD(ranks[1].peers) = (struct profile_peer){1, true, 4, 40};
    struct model whole = made_up_model((struct selection){0});
    for (unsigned rank = 0; rank < COUNT_OF(ranks); rank++) {
        struct model batch = made_up_model(whole.selection),
                     cached = made_up_model(whole.selection);
        AUTO_BYTES struct bytes bytes = {0};
        add_made_up_ranks(&batch, ranks, rank, rank + 1);
        model_encode(&batch, &bytes);
        struct reader in = reader_of(&bytes);
        ck_assert(model_decode(&in, &cached));
        model_merge(&whole, &cached);
        model_free(&batch);
        model_free(&cached);
        profile_free(&ranks[rank]);
    }
    peer_table_finish(&whole.peers);
    const struct peer_pair expected[] = {{0, 1, 7, 340}, {1, UNKNOWN_PEER, 1, 5}};
    ck_assert_uint_eq(whole.peers.pairs.count, COUNT_OF(expected));
    ck_assert_mem_eq(whole.peers.pairs.items, expected, sizeof expected);
    ck_assert(whole.peers.bytes.sum == 345 && whole.peers.partners.max == 2);
    model_free(&whole);
}
END_TEST

TEST_GROUP(peers)
{
    tcase_add_test(tests, each_partner_has_one_entry_until_the_room_runs_out);
    tcase_add_test(tests, only_the_largest_pairs_are_kept);
    tcase_add_test(tests, a_pair_is_one_row_whichever_batches_have_its_ranks);
}
