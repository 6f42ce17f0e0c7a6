#include "reports/analysis/labels.h"

#include <math.h>

#include "base/text.h"
#include "symbolize/demangle.h"

enum { DEEPEST_INDENT = 40 };

const char *function_name(const struct model *model, uint32_t function)
{
    return function == NO_FUNCTION ? NULL : model_function(model, function)->name;
}

char *function_label(const struct model *model, uint32_t number)
{
    const struct function *function = model_function(model, number);
    return function->module ? shorten_name(function->name) : xstrdup(function->name);
}

json_t *stack_json(const struct model *model, uint32_t context)
{
    json_t *stack = json_array();
    function_path path = {0};
    model_path_of(model, context, &path);
    ARRAY_EACH (function, path)
        json_array_append_new(stack, text_to_json(function_name(model, *function)));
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

struct row *add_tree_row(struct table *table, char *label, const struct site *site, unsigned depth)
{
    AUTO_FREE char *name = label;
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
