#include "reports/analysis/time_axis/phase_efficiency.h"

#include <math.h>

static double sum_in(const struct model *model, enum history_sum sum, struct epoch_range range)
{
    return epoch_range_sum(&model->history.sums[sum], range);
}

struct efficiency efficiency_in_range(const struct model *model, struct epoch_range range)
{
    const struct history *history = &model->history;
    struct efficiency whole = model_efficiency(model, 0);
    double length = sum_in(model, HISTORY_USEFUL, range) + sum_in(model, HISTORY_MPI, range);
    if (isnan(whole.parallel) || length <= sum_in(model, HISTORY_WALL, range) / 2)
        return no_efficiency;
    struct efficiency_sums sums = {0};
    ARRAY_EACH (rank, history->ranks) {
        struct epoch_series seconds;
        history_rank_useful(history, rank, seconds.values);
        double useful = epoch_range_sum(&seconds, range);
        efficiency_add_rank(&sums,
                            (struct rank_use){MAX(length / (double)history->ranks.count, useful),
                                              useful, .uses_mpi = !isnan(whole.communication)});
    }
    sums.has_team = !isnan(whole.openmp);
    sums.threads_offered = sum_in(model, HISTORY_THREADS_OFFERED, range);
    sums.threads_useful = MIN(sum_in(model, HISTORY_THREADS_USEFUL, range), sums.threads_offered);
    struct efficiency efficiency =
        efficiency_of(&sums, history->ranks.count, longest_sample_seconds(model->overview.first));
    efficiency_sums_free(&sums);
    return efficiency;
}
