#include "reports/model/history.h"

enum { MOST_FUNCTIONS = 4096 };

struct function_history *history_of_function(struct history *history, uint32_t function,
                                             bool is_large)
{
    if (history->functions.count >= MOST_FUNCTIONS / (is_large ? 1 : 2) &&
        !map_get(&history->function_numbers, function, 0))
        return NULL;
    uint32_t *number = map_at(&history->function_numbers, function, 0);
    return ARRAY_NUMBERED(history->functions, number, .function = function);
}

void history_finish(struct history *history)
{
    /* Only a damaged cache has anything that the wall time does not cover. */
    struct epoch_grid grid = {0};
    TABLE_EACH (sum, history->sums)
        grid = epoch_grid_covering(grid, sum->grid);
    TABLE_EACH (peak, history->peaks)
        grid = epoch_grid_covering(grid, peak->grid);
    ARRAY_EACH (rank, history->ranks)
        grid = epoch_grid_covering(grid, rank->grid);
    ARRAY_EACH (row, history->functions)
        grid = epoch_grid_covering(epoch_grid_covering(grid, row->wall.grid),
                                   epoch_grid_covering(row->cpu.grid, row->late.grid));
    TABLE_EACH (sum, history->sums)
        epoch_series_cover(sum, grid, MERGE_SUM);
    TABLE_EACH (peak, history->peaks)
        epoch_series_cover(peak, grid, MERGE_MAX);
    ARRAY_EACH (row, history->functions) {
        epoch_series_cover(&row->wall, grid, MERGE_SUM);
        epoch_series_cover(&row->cpu, grid, MERGE_SUM);
        epoch_series_cover(&row->late, grid, MERGE_SUM);
    }
}

void history_rank_useful(const struct history *history, const struct rank_history *rank,
                         double seconds[MOST_RUN_EPOCHS])
{
    double part = epoch_grid_seconds(&rank->grid) / WHOLE_EPOCH;
    memset(seconds, 0, MOST_RUN_EPOCHS * sizeof *seconds);
    for (uint32_t epoch = 0; epoch < rank->grid.count; epoch++)
        seconds[epoch_grid_index(history_grid(history), &rank->grid, epoch)] +=
            part * rank->useful[epoch];
}

void history_free(struct history *history)
{
    free(history->functions.items);
    map_free(&history->function_numbers);
    free(history->ranks.items);
}
