#include "reports/analysis/json_values.h"

#include <math.h>

json_t *whole_number_json(double number)
{
    return fabs(number) < 9e18 ? json_integer(llround(number)) : json_real(number);
}

json_t *whole_spread_json(const struct spread *spread, double mean)
{
    return json_pack("{sf sf sf sf si si}", "sum", spread->sum, "mean", mean, "min", spread->min,
                     "max", spread->max, "min_rank", spread->min_rank, "max_rank",
                     spread->max_rank);
}

json_t *spread_json(struct spread partial, const rank_list *ranks)
{
    struct spread spread = spread_over(partial, ranks);
    return whole_spread_json(&spread, spread.sum / (double)ranks->count);
}

json_t *ranks_json(const rank_set *ranks)
{
    AUTO_FREE char *text = rank_set_text(ranks, SIZE_MAX);
    return json_string(text);
}
