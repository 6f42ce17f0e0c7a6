#include "reports/spread.h"

#include <math.h>

static const double FALSE_ALARM_RATE = 0.01;

static void include(struct spread *spread, unsigned rank, double value)
{
    if (!spread->seen || value < spread->min) {
        spread->min = value;
        spread->min_rank = rank;
    }
    if (!spread->seen || value > spread->max) {
        spread->max = value;
        spread->max_rank = rank;
    }
    spread->sum += value;
    spread->seen++;
}

static void include_zeros(struct spread *spread, const rank_list *ranks, size_t until)
{
    if (spread->seen < until)
        include(spread, ranks->items[spread->seen], 0);
    spread->seen = until;
}

void spread_add(struct spread *spread, const rank_list *ranks, double value)
{
    include_zeros(spread, ranks, ranks->count - 1);
    include(spread, ranks->items[ranks->count - 1], value);
}

struct spread spread_over(struct spread spread, const rank_list *ranks)
{
    include_zeros(&spread, ranks, ranks->count);
    return spread;
}

double imbalance_percent(double mean, double max, size_t ranks)
{
    double count = (double)ranks;
    return max > 0 && ranks > 1 ? 100 * (max - mean) / max * count / (count - 1) : 0;
}

/* A rank's sample count is about Poisson. This is Bernstein's bound on the largest of them. */
bool imbalance_is_noise(double mean, double max, size_t ranks, double seconds_per_sample)
{
    double count = (double)ranks, surprise = log(count / FALSE_ALARM_RATE);
    double variance = mean * seconds_per_sample * (count - 1) / count;
    return max - mean <= sqrt(2 * surprise * variance) + surprise * seconds_per_sample / 3;
}
