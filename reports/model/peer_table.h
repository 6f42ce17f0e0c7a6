/* Who sends how much to whom. A job can have as many pairs as its ranks squared, so only the
 * largest are kept. Which those are does not depend on the order in which they are added. */
#pragma once

#include "base/job.h"
#include "reports/model/spread.h"

enum { MOST_PEER_PAIRS = 1000000 };

/* Stands for a process outside the job. */
enum { UNKNOWN_PEER = MAX_RANKS };

/* What a rank sends and what its partner fetches from it are two rows of one pair. */
struct peer_pair {
    uint32_t from;
    uint32_t to;
    uint64_t messages;
    uint64_t bytes;
};

typedef ARRAY(struct peer_pair) peer_pair_list;

struct peer_table {
    size_t counting_ranks;
    /* Of what each rank sends or fetches. These lose nothing. */
    struct spread partners;
    struct spread messages;
    struct spread bytes;
    peer_pair_list pairs;
    bool has_lost_pairs;
    struct peer_pair least_kept; /* when it was last cut; or zeros */
};

void peer_table_add(struct peer_table *table, struct peer_pair pair);
/* Once all have been added: leaves each pair once, the largest first. */
void peer_table_finish(struct peer_table *table);
