#include "reports/model/rank_sums.h"

void rank_sums_wipe(struct rank_sums *sums)
{
    ARRAY_EACH (index, sums->touched)
        sums->amounts.items[*index] = (struct rank_amounts){0};
    sums->touched.count = 0;
}

void rank_sums_free(struct rank_sums *sums)
{
    free(sums->amounts.items);
    free(sums->touched.items);
}

const struct rank_amounts *rank_sums_close_context(struct model *model, uint32_t number)
{
    const struct context *context = &model->contexts.items[number];
    struct rank_amounts *here = &model->context_sums.amounts.items[number];
    /* Folded paths have credited their own functions. */
    struct rank_amounts *function = number && !context->is_small_paths
                                        ? rank_sums_touch(&model->function_sums, context->function)
                                        : NULL;
    for (int clock = 0; clock < CLOCK_KINDS; clock++) {
        here->total[clock] += here->self[clock];
        here->inclusive[clock] += here->exclusive[clock];
        if (!function)
            continue;
        function->self[clock] += here->self[clock];
        function->exclusive[clock] += here->exclusive[clock];
        function->total[clock] += context->is_recursion ? 0 : here->total[clock];
    }
    return here;
}

void rank_sums_pass_up(struct model *model, uint32_t number)
{
    struct rank_amounts *above =
        rank_sums_touch(&model->context_sums, model->contexts.items[number].parent);
    const struct rank_amounts *here = &model->context_sums.amounts.items[number];
    for (int clock = 0; clock < CLOCK_KINDS; clock++) {
        above->total[clock] += here->total[clock];
        above->inclusive[clock] += here->inclusive[clock];
    }
}
