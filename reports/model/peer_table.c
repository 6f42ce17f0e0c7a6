#include "reports/model/peer_table.h"

static int compare_by_ranks(const void *left, const void *right)
{
    const struct peer_pair *a = left, *b = right;
    return a->from != b->from ? COMPARE(a->from, b->from) : COMPARE(a->to, b->to);
}

static int compare_by_size(const void *left, const void *right)
{
    const struct peer_pair *a = left, *b = right;
    return a->bytes != b->bytes         ? COMPARE(b->bytes, a->bytes)
           : a->messages != b->messages ? COMPARE(b->messages, a->messages)
                                        : compare_by_ranks(a, b);
}

static void keep_largest(struct peer_table *table)
{
    ARRAY_SORT(table->pairs, compare_by_size);
    table->pairs.count = MOST_PEER_PAIRS;
    table->least_kept = table->pairs.items[MOST_PEER_PAIRS - 1];
    table->has_lost_pairs = true;
}

void peer_table_add(struct peer_table *table, struct peer_pair pair)
{
    if (table->least_kept.messages && compare_by_size(&pair, &table->least_kept) >= 0)
        return;
    *ARRAY_ADD(table->pairs) = pair;
    if (table->pairs.count == MOST_PEER_PAIRS + MOST_PEER_PAIRS / 2)
        keep_largest(table);
}

void peer_table_finish(struct peer_table *table)
{
    peer_pair_list *pairs = &table->pairs;
    if (pairs->count > MOST_PEER_PAIRS)
        keep_largest(table);
    ARRAY_SORT(*pairs, compare_by_ranks);
    size_t kept = 0;
    ARRAY_EACH (pair, *pairs) {
        if (kept && compare_by_ranks(&pairs->items[kept - 1], pair) == 0) {
            pairs->items[kept - 1].messages += pair->messages;
            pairs->items[kept - 1].bytes += pair->bytes;
        } else {
            pairs->items[kept++] = *pair;
        }
    }
    pairs->count = kept;
    ARRAY_SORT(*pairs, compare_by_size);
}
