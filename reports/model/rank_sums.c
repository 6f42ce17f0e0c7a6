#include "reports/model/rank_sums.h"

void sheet_wipe(struct sheet *sheet)
{
    ARRAY_EACH (index, sheet->touched)
        sheet->amounts.items[*index] = (struct rank_amounts){0};
    sheet->touched.count = 0;
}

void sheet_free(struct sheet *sheet)
{
    free(sheet->amounts.items);
    free(sheet->touched.items);
}

const struct rank_amounts *sheet_close_context(struct model *model, uint32_t number)
{
    const struct context *context = &model->contexts.items[number];
    struct rank_amounts *here = &model->context_sheet.amounts.items[number];
    /* Folded paths have credited their own functions. */
    struct rank_amounts *function = number && !context->is_small_paths
                                        ? sheet_touch(&model->function_sheet, context->function)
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

void sheet_pass_up(struct model *model, uint32_t number)
{
    struct rank_amounts *above =
        sheet_touch(&model->context_sheet, model->contexts.items[number].parent);
    const struct rank_amounts *here = &model->context_sheet.amounts.items[number];
    for (int clock = 0; clock < CLOCK_KINDS; clock++) {
        above->total[clock] += here->total[clock];
        above->inclusive[clock] += here->inclusive[clock];
    }
}
