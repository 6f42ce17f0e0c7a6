/* Folded stacks, for flame graphs: "root;...;leaf AMOUNT", summed over ranks. Time is in
 * microseconds. */
#include "base/text.h"
#include "reports/analysis/measure.h"
#include "reports/export/exports.h"
#include "reports/model/labels.h"

/* The format has no escape for its separator. */
static char *folded_name(const char *name)
{
    char *text = text_printable(name);
    for (char *at = text; (at = strchr(at, ';'));)
        *at = ':';
    return text;
}

/* A flame graph would merge two functions of one name that have the same caller, and only those. */
static word_list distinct_names(const struct model *model)
{
    AUTO_FREE bool *has_twin = xcalloc(model->catalog.functions.count + 1, sizeof *has_twin);
    struct map first_of_name = {0};
    for (size_t number = 1; number < model->contexts.count; number++) {
        const struct context *context = &model->contexts.items[number];
        uint32_t *first = map_at(&first_of_name, context->parent,
                                 hash_text(1, model_function(model, context->function)->name));
        if (!*first)
            *first = context->function + 1;
        else if (*first != context->function + 1)
            has_twin[*first - 1] = has_twin[context->function] = true;
    }
    map_free(&first_of_name);
    word_list names = function_labels(&model->catalog, has_twin, LABELS_WHOLE);
    ARRAY_EACH (name, names) {
        AUTO_FREE char *label = *name;
        *name = folded_name(label);
    }
    return names;
}

struct error *write_folded(const struct report *report)
{
    FILE *out = report->out;
    const struct model *model = report->model;
    word_list names = distinct_names(model);
    function_path path = {0};
    for (uint32_t number = 1; names.count && number < model->contexts.count; number++) {
        const struct context *context = &model->contexts.items[number];
        double weight =
            (measures_seconds(model) ? 1e6 : 1) * context->self[report_clock(report, CLOCK_CPU)];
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
