#include "reports/analysis/call_labels.h"

enum { STAGE_FUNCTIONS = 4 };

/* The functions of a stage, or the outermost wrapper of a site; innermost first. */
static function_path further_functions(const struct model *model,
                                       const struct call_listing *listing,
                                       const struct call_row *row)
{
    function_path whole = {0}, shown = {0};
    bool is_stage = listing->by == BY_STAGE;
    path_tree_functions(&model->calls.paths, is_stage ? row->place : row->through, &whole);
    while (whole.count && shown.count < (is_stage ? STAGE_FUNCTIONS : 1)) {
        uint32_t function = whole.items[--whole.count];
        *ARRAY_ADD(shown) = function;
        if (strcmp(function_name(model, function), "main") == 0)
            break;
    }
    free(whole.items);
    return shown;
}

static bool has_site(const struct call_listing *listing)
{
    return listing->by == BY_SITE || listing->by == BY_SAMPLED_SITE;
}

void call_label_show(struct labels *labels, const struct call_listing *listing,
                     const struct call_row *row)
{
    function_path further = further_functions(labels->model, listing, row);
    ARRAY_EACH (function, further)
        labels_show(labels, *function);
    free(further.items);
    if (has_site(listing))
        labels_show(labels, labels->model->catalog.sites.items[row->place].function);
}

static char *further_text(struct labels *labels, const struct call_listing *listing,
                          const struct call_row *row)
{
    function_path further = further_functions(labels->model, listing, row);
    char *text = xstrdup("");
    ARRAY_EACH (function, further)
        text = reconcat(text, text, *text ? " < " : "", label_of(labels, *function), NULL);
    free(further.items);
    return text;
}

static const char *caller_label(struct labels *labels, const struct site *site)
{
    if (site->function == NO_FUNCTION)
        return "[unknown place]";
    /* A Python function's label could only add the file that its site has too. */
    const struct function *function = model_function(labels->model, site->function);
    return function_is_python(function) ? function->name : label_of(labels, site->function);
}

char *call_label(struct labels *labels, const struct call_listing *listing,
                 const struct call_row *row)
{
    const char *name = function_name(labels->model, row->function);
    AUTO_FREE char *further = further_text(labels, listing, row);
    if (listing->by == BY_STAGE)
        return xstrdup(*further ? further : "[elsewhere]");
    if (!has_site(listing))
        return xstrdup(name);
    const struct site *site = &labels->model->catalog.sites.items[row->place];
    const char *caller = caller_label(labels, site);
    AUTO_FREE char *line =
        site->file ? formatted(" (%s:%u)", file_name(site->file), site->line) : xstrdup("");
    return listing->has_regions
               ? concat(caller, line, NULL)
               : concat(name, " in ", caller, line, *further ? " via " : "", further, NULL);
}
