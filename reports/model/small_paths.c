#include "reports/model/small_paths.h"

static double folded_share(const struct model *model)
{
    double folded = 0, total = model->contexts.items[0].inclusive[CLOCK_CPU].sum;
    ARRAY_EACH (context, model->contexts)
        folded += context->is_small_paths ? context->inclusive[CLOCK_CPU].sum : 0;
    return total != 0 ? folded / total : 0;
}

char *small_paths_note(const struct model *model)
{
    return formatted(
        "there are too many call paths to keep, so the smallest are folded into " SMALL_PATHS_NAME
        " under their callers, with %.1f%% of the %s; totals by function and by line are whole",
        100 * folded_share(model),
        model->selection.metric ? model_measure(model)->label : "CPU time");
}
