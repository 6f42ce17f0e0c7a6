/* -O now: where the ranks that have not ended by themselves were last seen. For a hung job. */
#include <time.h>

#include "base/text.h"
#include "reports/analysis/caveats.h"
#include "reports/analysis/labels.h"
#include "reports/analysis/measure.h"

enum { MOST_STACKS = 8, MOST_FRAMES = 12 };

/* The innermost function first, and unless `is_whole` only up to main(). */
static json_t *stack_labels(struct labels *labels, uint32_t context, bool is_whole)
{
    const struct model *model = labels->model;
    json_t *list = context ? json_array() : json_pack("[s]", "(no stack yet)");
    for (; context; context = model->contexts.items[context].parent) {
        bool is_cut = !is_whole && json_array_size(list) == MOST_FRAMES;
        uint32_t function = model->contexts.items[context].function;
        json_array_append_new(list, text_to_json(is_cut ? "..." : label_of(labels, function)));
        if (is_cut || (!is_whole && strcmp(function_name(model, function), "main") == 0))
            break;
    }
    return list;
}

static void fill_positions(struct table *table, const void *context)
{
    const struct analysis *analysis = context;
    const struct model *model = analysis->model;
    bool shows_all = analysis->settings->shows_all_rows;
    AUTO_LABELS struct labels labels = labels_new(model);
    ARRAY_EACH (position, model->positions)
        for (uint32_t at = position->context; at; at = model->contexts.items[at].parent)
            labels_show(&labels, model->contexts.items[at].function);
    ARRAY_EACH (position, model->positions) {
        AUTO_FREE char *ranks = rank_set_text(&position->ranks, SIZE_MAX);
        struct row *row = table_add_row(table, ranks_phrase(&position->ranks));
        row->is_hidden = !shows_all && row->number >= MOST_STACKS;
        table_put_text(table, ranks);
        table_put_nested(table, stack_json(model, position->context));
        table_put_nested(table, stack_labels(&labels, position->context, shows_all));
    }
    if (!shows_all && model->positions.count > MOST_STACKS)
        table_add_hint(table, "Not shown: %zu more; -O now -T shows all.",
                       model->positions.count - MOST_STACKS);
}

void analyse_now(const struct analysis *analysis, table_list *tables)
{
    const struct model *model = analysis->model;
    struct table *table = table_new(tables, "now", "Where the Ranks Were Last Seen", 1);
    table->caption =
        formatted("The main thread, innermost function first; the oldest save is %.0f s old",
                  MAX((double)time(NULL) - model->oldest_position_date, 0));
    table->label_heading = xstrdup("Ranks");
    table->layout = LAYOUT_STACKS;
    table->is_listed = table->is_left_out_if_empty = true;
    TABLE_COLUMN(table, .key = "ranks");
    TABLE_COLUMN(table, .key = "stack", .kind = COLUMN_NESTED, .is_identity = true);
    TABLE_COLUMN(table, .heading = "Stack", .kind = COLUMN_NESTED);
    defer_to(table, fill_positions, analysis);
    if (!model->positions.count)
        tables_add_remark(tables, "Every rank has ended by itself.");
}
