#include "format/epoch_coding.h"

enum { PARTS_A_SAMPLE = 2, PARTS_AN_EPOCH = 32 };

/* Three runs of numbers, kept apart because they compress better so. */
enum { RUN_COUNTS, RUN_GAPS, RUN_PARTS, RUNS };

/* Into how many equal parts a cell that appears in `epochs` epochs is cut. */
static double parts_of(const struct profile_cell *cell, size_t epochs)
{
    double most = (double)epochs * PARTS_AN_EPOCH;
    /* Samples weigh about the same, but waits have any length. */
    return cell->samples && cell->metric != METRIC_OFF_CPU
               ? MIN((double)cell->samples * PARTS_A_SAMPLE, most)
               : most;
}

static void put_cell(struct bytes runs[RUNS], double parts, const struct epoch_weight *first,
                     const struct epoch_weight *end)
{
    double total = 0, so_far = 0;
    for (const struct epoch_weight *at = first; at < end; at++)
        total += (double)at->weight;
    /* Rounding the running sum keeps the errors from adding up. */
    uint64_t given = 0, count = 0, next_epoch = 0;
    size_t parts_before = runs[RUN_PARTS].size;
    for (const struct epoch_weight *at = first; at < end && total > 0; at++) {
        so_far += (double)at->weight;
        uint64_t due = (uint64_t)(parts * (so_far / total) + 0.5);
        if (due == given)
            continue;
        bytes_put_number(&runs[RUN_GAPS], at->epoch - next_epoch);
        bytes_put_number(&runs[RUN_PARTS], due - given);
        next_epoch = at->epoch + 1;
        given = due;
        count++;
    }
    bytes_put_number(&runs[RUN_COUNTS], count);
    if (count == 1)
        runs[RUN_PARTS].size = parts_before;
}

struct bytes epochs_encode(const struct profile *profile)
{
    struct bytes runs[RUNS] = {{0}}, payload = {0};
    const struct epoch_weight *weights = profile->epochs.weights.items;
    size_t end = 0;
    for (size_t cell = 0; cell < profile->cells.count; cell++) {
        size_t first = end;
        while (end < profile->epochs.weights.count && weights[end].cell == cell)
            end++;
        if (first == end)
            bytes_put_number(&runs[RUN_COUNTS], 0);
        else
            put_cell(runs, parts_of(&profile->cells.items[cell], end - first), weights + first,
                     weights + end);
    }
    TABLE_EACH (run, runs) {
        bytes_put_block(&payload, run);
        bytes_free(run);
    }
    ARRAY_EACH (metric, profile->metrics) {
        if (!metric->by_epoch)
            continue;
        bytes_put_number(&payload, metric - profile->metrics.items);
        for (uint32_t i = 0; i < profile->epochs.count; i++)
            bytes_put_signed(&payload,
                             (int64_t)(metric->by_epoch[i] - (i ? metric->by_epoch[i - 1] : 0)));
    }
    return payload;
}

static void read_cell(struct reader runs[RUNS], struct profile *profile, uint32_t cell)
{
    struct profile_epochs *epochs = &profile->epochs;
    uint64_t weight = profile->cells.items[cell].weight, parts[MAX_EPOCHS], total = 0;
    size_t count = read_below(&runs[RUN_COUNTS], epochs->count + 1);
    for (size_t i = 0; i < count; i++)
        total += parts[i] = count > 1 ? read_below(&runs[RUN_PARTS], UINT32_MAX) : 1;
    runs[RUN_PARTS].failed |= weight && !total;
    uint64_t so_far = 0, given = 0, next_epoch = 0;
    for (size_t i = 0; i < count && total; i++) {
        uint64_t epoch = next_epoch + read_below(&runs[RUN_GAPS], epochs->count - next_epoch);
        if (runs[RUN_GAPS].failed)
            return;
        so_far += parts[i];
        uint64_t due = (uint64_t)((unsigned __int128)weight * so_far / total);
        *ARRAY_ADD(epochs->weights) = (struct epoch_weight){cell, epoch, due - given};
        next_epoch = epoch + 1;
        given = due;
    }
}

bool epochs_decode(const struct bytes *payload, struct profile *profile)
{
    struct reader in = reader_of(payload), runs[RUNS];
    TABLE_EACH (run, runs)
        *run = read_block(&in);
    profile->epochs.weights.count = 0;
    for (uint32_t cell = 0; cell < profile->cells.count; cell++)
        read_cell(runs, profile, cell);
    TABLE_EACH (run, runs)
        in.failed |= run->failed || reader_has_more(run);
    while (reader_has_more(&in)) {
        struct profile_metric *metric =
            &profile->metrics.items[read_below(&in, profile->metrics.count)];
        free(metric->by_epoch);
        metric->by_epoch = xcalloc(profile->epochs.count, sizeof *metric->by_epoch);
        uint64_t value = 0;
        for (uint32_t i = 0; i < profile->epochs.count; i++)
            metric->by_epoch[i] = value += (uint64_t)read_signed(&in);
    }
    return !in.failed;
}
