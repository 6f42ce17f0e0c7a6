/* Where the rate fell during a run, its samples weigh unequally, and tell less than as many equal
 * ones would. These find out by how much, from the period that each epoch had. */
#pragma once

#include <jansson.h>
#include <stdint.h>

struct profile;

/* Sums over the epochs of some cells. All are 0 at a fixed rate. */
struct period_sums {
    double amount;
    double by_period; /* each amount times its period in seconds */
    double by_rate;
};

static inline void period_sums_add(struct period_sums *sums, double amount, double period,
                                   double rate)
{
    sums->amount += period > 0 ? amount : 0;
    sums->by_period += amount * period;
    sums->by_rate += amount * rate;
}

/* How many equal samples would be as good as these: Kish's effective size. */
static inline double effective_samples(double samples, const struct period_sums *sums)
{
    double product = sums->by_period * sums->by_rate, least = sums->amount * sums->amount;
    return least > 0 && product > least ? samples * least / product : samples;
}

/* Sets each cell's mean period and rate. The epochs must have been decoded. */
void sample_periods_find(struct profile *profile);

/* Leaves the facts only these epochs' periods, and their mean rate. */
void sample_periods_narrow(json_t *facts, uint32_t first, uint32_t end);

/* The period that a moment of the run had on average, by which its noise is judged; and the
 * longest, for a stretch that may lie anywhere. */
double typical_sample_seconds(const json_t *facts);
double longest_sample_seconds(const json_t *facts);
