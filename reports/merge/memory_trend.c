#include "reports/merge/memory_trend.h"

enum { PARTS = 6, LEAST_EPOCHS_A_PART = 2, RECENT_RISES = 3 };

/* Among many ranks whose memory goes up and down, chance makes some rise by a few of those steps.
 */
enum { LEAST_STEPS = 6 };

/* Less is prun's own tables filling, or a heap that settles. */
static const double LEAST_BYTES = 16e6, LEAST_SHARE = 0.05;
static const double LEAST_SECONDS = 1, LEAST_PART_OF_MEAN_RISE = 1.0 / 3;

static int compare_bytes(const void *left, const void *right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static double median_of(const uint64_t *bytes, uint32_t count)
{
    uint64_t sorted[MAX_EPOCHS];
    memcpy(sorted, bytes, count * sizeof *bytes);
    qsort(sorted, count, sizeof *sorted, compare_bytes);
    uint32_t lower = (count - 1) / 2, upper = count / 2;
    return ((double)sorted[lower] + (double)sorted[upper]) / 2;
}

static double usual_step(const uint64_t *bytes, uint32_t epochs)
{
    uint64_t steps[MAX_EPOCHS];
    for (uint32_t epoch = 1; epoch < epochs; epoch++)
        steps[epoch - 1] =
            MAX(bytes[epoch], bytes[epoch - 1]) - MIN(bytes[epoch], bytes[epoch - 1]);
    return median_of(steps, epochs - 1);
}

/* The memory must rise from each part of the stretch to the next. */
static struct memory_trend trend_in(const uint64_t *bytes, uint32_t epochs, double epoch_seconds)
{
    uint32_t length = epochs / PARTS;
    double medians[PARTS], part_seconds = length * epoch_seconds;
    if (length < LEAST_EPOCHS_A_PART || PARTS * part_seconds < LEAST_SECONDS)
        return (struct memory_trend){0};
    for (uint32_t part = 0; part < PARTS; part++)
        medians[part] = median_of(&bytes[epochs - (PARTS - part) * length], length);
    double last = medians[PARTS - 1], growth = last - medians[0];
    bool keeps_growing = growth >= MAX(LEAST_BYTES, LEAST_SHARE * last) &&
                         growth >= LEAST_STEPS * usual_step(bytes, epochs);
    for (uint32_t part = 1; part < PARTS; part++)
        keeps_growing &=
            medians[part] - medians[part - 1] >= LEAST_PART_OF_MEAN_RISE * growth / (PARTS - 1);
    if (!keeps_growing)
        return (struct memory_trend){0};
    return (struct memory_trend){
        (float)((last - medians[PARTS - 1 - RECENT_RISES]) / (RECENT_RISES * part_seconds)),
        (float)growth, (float)((PARTS - 1) * part_seconds)};
}

struct memory_trend memory_trend_of(const uint64_t *bytes, uint32_t epochs, double epoch_seconds)
{
    while (epochs && !bytes[epochs - 1])
        epochs--;
    /* The start-up is left out, first as if it were short and then as if it were long. */
    const uint32_t starts[] = {epochs / 10, epochs / 2};
    struct memory_trend trend = {0};
    TABLE_EACH (start, starts)
        if (trend.growth_bytes <= 0)
            trend = trend_in(bytes + *start, epochs - *start, epoch_seconds);
    return trend;
}
