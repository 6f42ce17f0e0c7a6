#include "reports/model/epoch_series.h"

struct epoch_grid epoch_grid_of(const struct profile_epochs *epochs)
{
    if (!epochs->count)
        return (struct epoch_grid){0};
    return (struct epoch_grid){epochs->first_edge_ns / epochs->length_ns, epochs->count,
                               __builtin_ctzll(epochs->length_ns)};
}

bool epoch_grid_is_sound(const struct epoch_grid *grid)
{
    /* Epochs of 2^57 ns cover all dates that there are. */
    if (grid->count > MOST_RUN_EPOCHS || grid->shift > 57)
        return false;
    uint64_t last = UINT64_MAX >> grid->shift;
    return !grid->count || (grid->first <= last && grid->count - 1 <= last - grid->first);
}

struct epoch_grid epoch_grid_covering(struct epoch_grid one, struct epoch_grid other)
{
    if (!one.count || !other.count)
        return one.count ? one : other;
    for (uint32_t shift = MAX(one.shift, other.shift);; shift++) {
        uint64_t first =
            MIN(one.first >> (shift - one.shift), other.first >> (shift - other.shift));
        uint64_t last = MAX((one.first + one.count - 1) >> (shift - one.shift),
                            (other.first + other.count - 1) >> (shift - other.shift));
        if (last - first < MOST_RUN_EPOCHS)
            return (struct epoch_grid){first, last - first + 1, shift};
    }
}

static void add_values(struct epoch_series *series, const struct epoch_series *covered,
                       enum metric_merge merge)
{
    for (uint32_t epoch = 0; epoch < covered->grid.count; epoch++) {
        double *value = &series->values[epoch_grid_index(&series->grid, &covered->grid, epoch)];
        *value = merge == MERGE_MAX ? MAX(*value, covered->values[epoch])
                                    : *value + covered->values[epoch];
    }
}

void epoch_series_cover(struct epoch_series *series, struct epoch_grid grid,
                        enum metric_merge merge)
{
    grid = epoch_grid_covering(series->grid, grid);
    if (!series->grid.count ||
        (grid.first == series->grid.first && grid.shift == series->grid.shift)) {
        series->grid = grid;
        return;
    }
    struct epoch_series wider = {.grid = grid};
    add_values(&wider, series, merge);
    *series = wider;
}

void epoch_series_add(struct epoch_series *series, const struct epoch_series *other,
                      enum metric_merge merge)
{
    epoch_series_cover(series, other->grid, merge);
    add_values(series, other, merge);
}

double epoch_series_sum(const struct epoch_series *series, uint32_t first, uint32_t end)
{
    double sum = 0;
    for (uint32_t epoch = first; epoch < end; epoch++)
        sum += series->values[epoch];
    return sum;
}

double epoch_series_max(const struct epoch_series *series, uint32_t first, uint32_t end)
{
    double max = 0;
    for (uint32_t epoch = first; epoch < end; epoch++)
        max = MAX(max, series->values[epoch]);
    return max;
}
