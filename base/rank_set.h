/* Sets of ranks, written as "0,4-7,16-63:8" (first-last:stride). */
#pragma once

#include "base/support.h"

struct rank_range {
    unsigned first;
    unsigned last;
    unsigned stride;
};

typedef ARRAY(struct rank_range) rank_set;

bool rank_set_parse(const char *text, rank_set *set);
bool rank_set_contains(const rank_set *set, unsigned rank);
/* `rank` must be above all that the set holds. */
void rank_set_append(rank_set *set, unsigned rank);
size_t rank_set_size(const rank_set *set);
/* Ends in "..." after `most` ranges. The caller frees the result. */
char *rank_set_text(const rank_set *set, size_t most);
