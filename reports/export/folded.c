/* Folded stacks, for flame graphs: "root;...;leaf MICROSECONDS", summed over ranks. */
#include "base/text.h"
#include "reports/export/exports.h"

/* The format has no escape for its separator. */
static char *folded_name(const char *name)
{
    char *text = text_printable(name);
    for (char *at = text; (at = strchr(at, ';'));)
        *at = ':';
    return text;
}

struct error *write_folded(const struct report *report)
{
    FILE *out = report->out;
    const struct model *model = report->model;
    word_list names = {0};
    ARRAY_EACH (function, model->catalog.functions)
        *ARRAY_ADD(names) = folded_name(function->name);
    function_path path = {0};
    for (uint32_t number = 1; names.count && number < model->contexts.count; number++) {
        const struct context *context = &model->contexts.items[number];
        double weight =
            (model->selection.event ? 1 : 1e6) * context->self[report_clock(report, CLOCK_CPU)];
        if (weight <= 0.5)
            continue;
        model_path_of(model, number, &path);
        ARRAY_EACH (function, path)
            fprintf(out, "%s%s", function == path.items ? "" : ";", names.items[*function]);
        fprintf(out, " %.0f\n", weight);
    }
    free(path.items);
    word_list_free(&names);
    return NULL;
}
