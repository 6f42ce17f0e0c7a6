/* How a value is spread over ranks, gathered one rank at a time. */
#pragma once

#include "base/support.h"

typedef ARRAY(unsigned) rank_list;

int compare_ranks(const void *left, const void *right);
/* Its index in a rising list, or the list's length. */
size_t rank_list_find(const rank_list *ranks, unsigned rank);

/* All zeros to begin with. */
struct spread {
    double sum;
    double min;
    double max;
    unsigned min_rank;
    unsigned max_rank;
    size_t seen; /* how many of the ranks, from the first on, it has taken in */
};

/* For the last rank in `ranks`. Ranks that never add count as zero. */
void spread_add(struct spread *spread, const rank_list *ranks, double value);
/* `later` is over the ranks that follow the first `before` of `ranks`. If the spread has values of
 * those ranks already, the sum is exact, and the least and the greatest are lower bounds. */
void spread_merge(struct spread *spread, const rank_list *ranks, size_t before,
                  const struct spread *later);
/* Adds another value over the same ranks. The sum is exact. Each rank's values are gone, so the
 * least and the greatest are lower bounds. */
void spread_join(struct spread *spread, const rank_list *ranks, const struct spread *other);
/* With the ranks that did not add at the end counted in. */
struct spread spread_over(struct spread spread, const rank_list *ranks);

/* 100 * (max - mean) / max * N / (N - 1), as CrayPat defines it. */
double imbalance_percent(double mean, double max, size_t ranks);
/* Whether sampling alone, at `seconds_per_sample`, could well put the maximum this far above. */
bool imbalance_is_noise(double mean, double max, size_t ranks, double seconds_per_sample);
