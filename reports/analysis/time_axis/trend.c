#include "reports/analysis/time_axis/trend.h"

#include <math.h>

/* Sums of squares and products about the means. */
struct moments {
    double epochs; /* that have any weight */
    double time_time;
    double time_share;
    double share_share;
};

/* Adds those of one range, about its own means. */
static void add_moments(struct moments *moments, struct share_series shares,
                        struct epoch_range range)
{
    double whole = 0, part = 0, time = 0;
    for (uint32_t epoch = range.first; epoch < range.end; epoch++) {
        whole += shares.whole[epoch];
        part += shares.part[epoch];
        time += shares.whole[epoch] * epoch;
    }
    for (uint32_t epoch = range.first; epoch < range.end; epoch++) {
        double weight = shares.whole[epoch];
        if (weight <= 0)
            continue;
        double later = epoch - time / whole, higher = shares.part[epoch] / weight - part / whole;
        moments->epochs++;
        moments->time_time += weight * later * later;
        moments->time_share += weight * later * higher;
        moments->share_share += weight * higher * higher;
    }
}

/* `means` is how many of those were fitted. */
static struct share_trend trend_from(const struct moments *moments, int means)
{
    double freedom = moments->epochs - means - 1;
    if (freedom < 1 || moments->time_time <= 0)
        return (struct share_trend){0};
    double slope = moments->time_share / moments->time_time;
    /* No share is known more exactly than a file keeps it. */
    double variance = MAX(moments->share_share - slope * moments->time_share, 0) / freedom;
    return (struct share_trend){slope, slope / MAX(sqrt(variance / moments->time_time), 1e-6)};
}

struct share_trend share_trend_of(struct share_series shares, struct epoch_range range)
{
    struct moments moments = {0};
    add_moments(&moments, shares, range);
    return trend_from(&moments, 1);
}

struct share_trend share_trend_beside_jump(struct share_series shares, struct epoch_range range)
{
    struct moments best = {.share_share = INFINITY};
    for (uint32_t jump = range.first + 1; jump < range.end; jump++) {
        struct moments moments = {0};
        add_moments(&moments, shares, (struct epoch_range){range.first, jump});
        add_moments(&moments, shares, (struct epoch_range){jump, range.end});
        best = moments.share_share < best.share_share ? moments : best;
    }
    return trend_from(&best, 2);
}
