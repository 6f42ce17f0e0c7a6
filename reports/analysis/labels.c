#include "reports/analysis/labels.h"

#include <math.h>

#include "base/text.h"
#include "reports/model/labels.h"

enum { DEEPEST_INDENT = 40 };

const char *function_name(const struct model *model, uint32_t function)
{
    return function == NO_FUNCTION ? NULL : model_function(model, function)->name;
}

struct labels labels_new(const struct model *model)
{
    return (struct labels){model,
                           .is_shown = xcalloc(model->catalog.functions.count + 1, sizeof(bool))};
}

struct labels labels_of_listed(const struct model *model)
{
    struct labels labels = labels_new(model);
    ARRAY_EACH (profile, model->profiles)
        labels.is_shown[profile - model->profiles.items] = profile->is_listed;
    return labels;
}

void labels_show(struct labels *labels, uint32_t function)
{
    if (function != NO_FUNCTION)
        labels->is_shown[function] = true;
}

const char *label_of(struct labels *labels, uint32_t function)
{
    if (!labels->texts.items)
        labels->texts = function_labels(&labels->model->catalog, labels->is_shown, LABELS_SHORT);
    return labels->texts.items[function];
}

void labels_free(struct labels *labels)
{
    word_list_free(&labels->texts);
    free(labels->is_shown);
}

json_t *names_json(const struct model *model, const function_path *path)
{
    json_t *names = json_array();
    ARRAY_EACH (function, *path)
        json_array_append_new(names, text_to_json(function_name(model, *function)));
    return names;
}

json_t *stack_json(const struct model *model, uint32_t context)
{
    function_path path = {0};
    model_path_of(model, context, &path);
    json_t *stack = names_json(model, &path);
    free(path.items);
    return stack;
}

void add_name_column(struct table *table)
{
    TABLE_COLUMN(table, .key = "name", .is_identity = true);
}

void add_site_columns(struct table *table)
{
    TABLE_COLUMN(table, .key = "file", .is_identity = true);
    TABLE_COLUMN(table, .key = "line", .kind = COLUMN_INTEGER, .is_identity = true);
}

void put_site(struct table *table, const struct site *site)
{
    table_put_text(table, site->file);
    table_put_number(table, site->line ? (double)site->line : NAN);
}

struct row *add_tree_row(struct table *table, const char *name, const struct site *site,
                         unsigned depth)
{

    AUTO_FREE char *level = depth > DEEPEST_INDENT ? formatted("(%u) ", depth) : xstrdup("");
    struct row *row = table_add_row(table, site->file ? formatted("%s%s:%s:line.%u", level, name,
                                                                  file_name(site->file), site->line)
                                                      : concat(level, name, NULL));
    row->indent = MIN(depth, DEEPEST_INDENT);
    return row;
}

void add_total_row(struct table *table)
{
    table_add_row(table, xstrdup("Total"))->level = 0;
}

void name_program(struct table *table, const struct model *model, const struct program *program)
{
    table->part = model->programs.count > 1 ? xstrdup(program->name) : NULL;
    table->ranks = MAX(program->ranks.count, 1);
}
