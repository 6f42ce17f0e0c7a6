#include "reports/page/page_series.h"

#include <math.h>

void series_add(struct series_sum *series, const struct page_measure *measure,
                const struct breakdown_row *row)
{
    uint64_t first = row->first_epoch - measure->model->breakdown.grid.first;
    series->sum += row->sum;
    for (uint32_t i = 0; i < row->epoch_count; i++)
        series->by_epoch[first + i] += row->by_epoch[i];
}

json_t *series_json(const struct series_sum *series, const struct page_measure *measure)
{
    double ranks = (double)measure->model->overview.ranks.count, unit = ranks * measure->step;
    uint32_t first = 0, end = measure->model->breakdown.grid.count;
    while (first < end && fabs(series->by_epoch[first]) < unit / 2)
        first++;
    while (first < end && fabs(series->by_epoch[end - 1]) < unit / 2)
        end--;
    json_t *list = json_pack("[o]", json_real(series->sum / ranks));
    if (first < end)
        json_array_append_new(list, json_integer(first));
    for (uint32_t epoch = first; epoch < end; epoch++)
        json_array_append_new(list, json_integer(llround(series->by_epoch[epoch] / unit)));
    return list;
}

json_t *row_series_json(const struct breakdown_row *row, const struct page_measure *measure)
{
    struct series_sum series = {0};
    series_add(&series, measure, row);
    return series_json(&series, measure);
}

json_t *rounded_json(double value)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.6g", value);
    return value == 0 ? json_integer(0) : json_real(strtod(digits, NULL));
}
