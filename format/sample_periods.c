#include "format/sample_periods.h"

#include "format/profile.h"

/* Returns how many there are, or 0 if the rate was fixed. */
static uint32_t read_periods(const json_t *facts, double seconds[MAX_EPOCHS])
{
    const json_t *periods = json_object_get(facts, EPOCH_PERIODS_FACT);
    uint32_t count = MIN(json_array_size(periods), MAX_EPOCHS);
    for (uint32_t i = 0; i < count; i++)
        seconds[i] = MAX(json_number_value(json_array_get(periods, i)), 1) / 1e6;
    return count;
}

void sample_periods_find(struct profile *profile)
{
    double periods[MAX_EPOCHS];
    uint32_t count = read_periods(profile->facts, periods);
    if (!count)
        return;
    ARRAY_EACH (cell, profile->cells)
        cell->mean_period = cell->mean_rate = 0;
    ARRAY_EACH (part, profile->epochs.weights) {
        struct profile_cell *cell = &profile->cells.items[part->cell];
        double share = (double)part->weight / (double)MAX(cell->weight, 1);
        double period = periods[MIN(part->epoch, count - 1)];
        cell->mean_period += (float)(share * period);
        cell->mean_rate += (float)(share / period);
    }
}

void sample_periods_narrow(json_t *facts, uint32_t first, uint32_t end)
{
    double periods[MAX_EPOCHS], rates = 0;
    uint32_t count = read_periods(facts, periods);
    if (first >= end || end > count)
        return;
    json_t *kept = json_array();
    for (uint32_t i = first; i < end; i++) {
        json_array_append_new(kept, json_real(1e6 * periods[i]));
        rates += 1 / periods[i];
    }
    json_object_set_new(facts, EPOCH_PERIODS_FACT, kept);
    json_object_set_new(facts, "frequency", json_real(rates / (end - first)));
}

static double fixed_period(const json_t *facts)
{
    return 1 / MAX(json_number_value(json_object_get(facts, "frequency")), 1);
}

double typical_sample_seconds(const json_t *facts)
{
    double periods[MAX_EPOCHS], sum = 0;
    uint32_t count = read_periods(facts, periods);
    for (uint32_t i = 0; i < count; i++)
        sum += periods[i];
    return count ? sum / count : fixed_period(facts);
}

double longest_sample_seconds(const json_t *facts)
{
    double periods[MAX_EPOCHS];
    uint32_t count = read_periods(facts, periods);
    return count ? periods[count - 1] : fixed_period(facts);
}
