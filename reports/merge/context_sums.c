#include "reports/merge/context_sums.h"

void context_sums_close(struct context_sums *sums, const struct model *model, uint32_t number)
{
    const struct context *context = &model->contexts.items[number];
    struct rank_amounts *here = &sums->contexts.items[number];
    /* Folded paths have credited their own functions. */
    struct rank_amounts *function = number && !context->is_small_paths
                                        ? SPARSE_TOUCH(sums->functions, context->function)
                                        : NULL;
    for (int clock = 0; clock < CLOCK_KINDS; clock++) {
        here->total[clock] += here->self[clock];
        here->inclusive[clock] += here->exclusive[clock];
        if (!function)
            continue;
        function->self[clock] += here->self[clock];
        function->total[clock] += context->is_stand_in    ? here->inclusive[clock]
                                  : context->is_recursion ? 0
                                                          : here->total[clock];
    }
    for (int clock = 0; function && clock < CLOCK_KINDS; clock++)
        SPARSE_TOUCH(sums->functions, context->row)->exclusive[clock] += here->exclusive[clock];
}

void context_sums_pass_up(struct context_sums *sums, const struct model *model, uint32_t number)
{
    struct rank_amounts *above = SPARSE_TOUCH(sums->contexts, model->contexts.items[number].parent);
    const struct rank_amounts *here = &sums->contexts.items[number];
    for (int clock = 0; clock < CLOCK_KINDS; clock++) {
        above->total[clock] += here->total[clock];
        above->inclusive[clock] += here->inclusive[clock];
    }
}

static void spread_contexts(struct context_sums *sums, struct model *model)
{
    const rank_list *ranks = &model->overview.ranks;
    const index_list *touched = &sums->contexts.raw.touched;
    for (size_t i = 0; i < touched->count; i++)
        SPARSE_TOUCH(sums->contexts, model->contexts.items[touched->items[i]].parent);
    sparse_sort_descending(&sums->contexts.raw);
    SPARSE_EACH (number, sums->contexts) {
        struct context *context = &model->contexts.items[*number];
        const struct rank_amounts *here = &sums->contexts.items[*number];
        context_sums_close(sums, model, *number);
        for (int clock = 0; clock < CLOCK_KINDS; clock++) {
            context->self[clock] += here->self[clock];
            if (here->inclusive[clock] != 0) {
                spread_add(&context->exclusive[clock], ranks, here->exclusive[clock]);
                spread_add(&context->inclusive[clock], ranks, here->inclusive[clock]);
            }
        }
        if (*number)
            context_sums_pass_up(sums, model, *number);
    }
}

void context_sums_spread(struct context_sums *sums, struct model *model)
{
    const rank_list *ranks = &model->overview.ranks;
    spread_contexts(sums, model);
    SPARSE_EACH (number, sums->functions) {
        const struct rank_amounts *amounts = &sums->functions.items[*number];
        struct function_profile *function = model_profile_of(model, *number);
        function->is_listed = true;
        spread_add(&function->charged, ranks, amounts->exclusive[CLOCK_WALL]);
        spread_add(&function->cpu_charged, ranks, amounts->exclusive[CLOCK_CPU]);
        for (int clock = 0; clock < CLOCK_KINDS; clock++) {
            spread_add(&function->self[clock], ranks, amounts->self[clock]);
            spread_add(&function->total[clock], ranks, amounts->total[clock]);
        }
    }
}
