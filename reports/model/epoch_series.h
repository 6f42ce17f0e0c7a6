/* A value for each epoch of a run. Ranks differ in where their epochs begin and in how long those
 * are, but all epochs nest. So a series lengthens its own until they cover all that was added to
 * it, and the order of adding makes no difference. */
#pragma once

#include "format/profile.h"

/* Ranks start and end a little apart, so all of them need more epochs than one. */
enum { MOST_RUN_EPOCHS = MAX_EPOCHS + 16 };

/* All zeros is one without epochs. */
struct epoch_grid {
    uint64_t first; /* counted in epochs since 1970 */
    uint32_t count;
    uint32_t shift; /* an epoch lasts 2^shift ns */
};

struct epoch_series {
    struct epoch_grid grid;
    double values[MOST_RUN_EPOCHS];
};

struct epoch_grid epoch_grid_of(const struct profile_epochs *epochs);
/* For one that was read from a file. */
bool epoch_grid_is_sound(const struct epoch_grid *grid);
/* The finest that covers both. */
struct epoch_grid epoch_grid_covering(struct epoch_grid one, struct epoch_grid other);

/* The epoch of `outer` in which one of `inner` lies. `outer` must cover `inner`. */
static inline uint32_t epoch_grid_index(const struct epoch_grid *outer,
                                        const struct epoch_grid *inner, uint32_t epoch)
{
    return ((inner->first + epoch) >> (outer->shift - inner->shift)) - outer->first;
}

static inline double epoch_grid_seconds(const struct epoch_grid *grid)
{
    return (double)(UINT64_C(1) << grid->shift) / 1e9;
}

/* When the epoch begins, in seconds since 1970. */
static inline double epoch_grid_date(const struct epoch_grid *grid, uint32_t epoch)
{
    return (double)(grid->first + epoch) * epoch_grid_seconds(grid);
}

/* Makes the series cover `grid` too. `merge` says how two of its epochs become one. */
void epoch_series_cover(struct epoch_series *series, struct epoch_grid grid,
                        enum metric_merge merge);
void epoch_series_add(struct epoch_series *series, const struct epoch_series *other,
                      enum metric_merge merge);
/* Of the epochs from `first` up to `end`. */
double epoch_series_sum(const struct epoch_series *series, uint32_t first, uint32_t end);
double epoch_series_max(const struct epoch_series *series, uint32_t first, uint32_t end);
