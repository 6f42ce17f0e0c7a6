#include "reports/page/page_ranks.h"

#include "base/text.h"

enum { HEAT_FUNCTIONS = 14, MOST_PEER_BLOCKS = 64 };

json_t *page_ranks(const struct model *model)
{
    json_t *numbers = json_array(), *hosts = json_array(), *words = json_array();
    ARRAY_EACH (rank, model->overview.ranks)
        json_array_append_new(numbers, json_integer(*rank));
    ARRAY_EACH (summary, model->summaries.ranks)
        json_array_append_new(hosts, json_integer(summary->host));
    ARRAY_EACH (word, model->summaries.words.words)
        json_array_append_new(words, text_to_json(*word));
    return json_pack("{so so so sI}", "numbers", numbers, "hosts", hosts, "hostNames", words,
                     "perColumn", (json_int_t)model->breakdown.ranks_per_column);
}

/* A column shows its most unusual rank, so that one slow rank among thousands is still seen. */
static json_t *heat_row_json(const struct model *model, const struct breakdown_row *row,
                             uint32_t function)
{
    size_t ranks = model->overview.ranks.count, width = model->breakdown.ranks_per_column;
    double mean = row->sum / (double)ranks;
    json_t *amounts = json_array(), *offsets = json_array();
    for (size_t number = 0; number * width < ranks; number++) {
        struct rank_column column = breakdown_column(&model->breakdown, row, number, ranks);
        bool is_high = column.most - mean >= mean - column.least;
        json_array_append_new(amounts, number < row->first_known_column
                                           ? json_null()
                                           : rounded_json(is_high ? column.most : column.least));
        json_array_append_new(
            offsets,
            json_integer((json_int_t)((is_high ? column.most_index : column.least_index) % width)));
    }
    return json_pack("{si sf so so}", "function", function, "mean", mean, "amounts", amounts,
                     "offsets", offsets);
}

static int compare_maxima(const void *left, const void *right)
{
    const struct breakdown_row *a = *(const struct breakdown_row *const *)left;
    const struct breakdown_row *b = *(const struct breakdown_row *const *)right;
    return a->max != b->max ? COMPARE(b->max, a->max) : COMPARE(a, b);
}

json_t *page_heat_rows(const struct page_measure *measure, struct page_names *names)
{
    ARRAY(const struct breakdown_row *) rows = {0};
    ARRAY_EACH (row, measure->rows)
        if ((*row)->columns && measure->model->overview.ranks.count > 1)
            *ARRAY_ADD(rows) = *row;
    ARRAY_SORT(rows, compare_maxima);
    rows.count = MIN(rows.count, HEAT_FUNCTIONS);
    json_t *list = json_array();
    ARRAY_EACH (row, rows)
        json_array_append_new(list, heat_row_json(measure->model, *row,
                                                  page_function_number(names, (*row)->subject)));
    free(rows.items);
    return list;
}

json_t *page_peers(const struct model *model)
{
    size_t ranks = 0;
    ARRAY_EACH (pair, model->peers.pairs)
        if (pair->from != UNKNOWN_PEER && pair->to != UNKNOWN_PEER)
            ranks = MAX(ranks, 1 + (size_t)MAX(pair->from, pair->to));
    if (!ranks)
        return NULL;
    ranks = MAX(ranks, model->overview.ranks_expected);
    size_t width = (ranks - 1) / MOST_PEER_BLOCKS + 1, blocks = (ranks - 1) / width + 1;
    AUTO_FREE struct peer_pair *sums = xcalloc(blocks * blocks, sizeof *sums);
    ARRAY_EACH (pair, model->peers.pairs)
        if (pair->from != UNKNOWN_PEER && pair->to != UNKNOWN_PEER) {
            struct peer_pair *sum = &sums[pair->from / width * blocks + pair->to / width];
            sum->messages += pair->messages;
            sum->bytes += pair->bytes;
        }
    json_t *messages = json_array(), *bytes = json_array();
    for (size_t i = 0; i < blocks * blocks; i++) {
        json_array_append_new(messages, json_integer((json_int_t)sums[i].messages));
        json_array_append_new(bytes, json_integer((json_int_t)sums[i].bytes));
    }
    return json_pack("{sI sI so so sb}", "ranks", (json_int_t)ranks, "perBlock", (json_int_t)width,
                     "messages", messages, "bytes", bytes, "hasLostPairs",
                     model->peers.has_lost_pairs);
}
