/* -O runtime-report: Caliper's tree of inclusive times, for the regions or else the call tree. */
#include "base/text.h"
#include "reports/analysis/cells.h"
#include "reports/model/tree.h"

enum { COLUMN_WIDTH = 13, SHARE_WIDTH = 10 };

void write_runtime_report_view(const struct report *report, const struct view *view)
{
    (void)view;
    const struct model *model = report->model;
    FILE *out = report->out;
    enum clock_kind clock = report_clock(report, CLOCK_WALL);
    bool has_regions = regions_exist(model);
    tree nodes = has_regions ? tree_of_regions(model) : tree_of_contexts(model, clock, true);
    word_list labels = {0};
    size_t width = strlen("Path"), hidden = 0;
    for (size_t i = 0; i < nodes.count; i++) {
        const struct tree_node *node = &nodes.items[i];
        const struct region *region =
            has_regions ? &model->regions.nodes.items[node->source] : NULL;
        bool is_annotated =
            region && region->kind != REGION_FUNCTION && region->kind != REGION_CALL;
        bool is_shown = i && (is_annotated || !node->is_small || report->settings->shows_all_rows);
        AUTO_FREE char *label = is_annotated
                                    ? formatted("%*s%s", 2 * (int)node->depth - 2, "", node->name)
                                    : tree_label(model, node->name, 0, MAX(node->depth, 1) - 1);
        *ARRAY_ADD(labels) = is_shown ? text_printable(label) : NULL;
        hidden += i && !is_shown;
        width = is_shown ? MAX(width, text_columns(labels.items[i])) : width;
    }
    width = MIN(width, terminal_room(3 * (COLUMN_WIDTH + 1) + SHARE_WIDTH + 1));
    bool counts = model->selection.event;
    fprintf(out, "\n%s%-*s %s %*s%s\n", styled(STYLE_STRONG), (int)width, "Path",
            counts ? "     Min/rank      Avg/rank      Max/rank"
                   : "Min time/rank Avg time/rank Max time/rank",
            SHARE_WIDTH, counts ? "Count %" : "Time %", styled(STYLE_PLAIN));
    for (size_t i = 0; i < nodes.count; i++) {
        const struct spread *time = &nodes.items[i].inclusive;
        if (!labels.items[i])
            continue;
        fprintf(out, "%*s", (int)(width - print_fitted(out, labels.items[i], width)), "");
        const double amounts[] = {time->min, time->sum / (double)model->overview.ranks.count,
                                  time->max};
        TABLE_EACH (amount, amounts) {
            AUTO_FREE char *text = amount_text(model, *amount);
            fprintf(out, " %*s", COLUMN_WIDTH, text);
        }
        fprintf(out, " %*.6f\n", SHARE_WIDTH,
                nodes.items[0].inclusive.sum > 0 ? 100 * time->sum / nodes.items[0].inclusive.sum
                                                 : 0);
    }
    print_hidden_count(out, hidden);
    word_list_free(&labels);
    free(nodes.items);
}
