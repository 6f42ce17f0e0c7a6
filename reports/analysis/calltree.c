/* -O calltree: time from main() downwards. */
#include "reports/analysis/cells.h"
#include "reports/model/tree.h"

void write_calltree_view(const struct report *report, const struct view *view)
{
    const struct model *model = view->needs & NEEDS_LINES ? report->model_by_line : report->model;
    enum clock_kind clock = report_clock(report, CLOCK_WALL);
    double ranks = (double)model->overview.ranks.count;
    tree nodes = tree_of_contexts(model, clock, true);
    print_heading(report->out, model,
                  view->needs & NEEDS_LINES ? "Call Tree with Line Numbers" : "Call Tree", clock,
                  "");
    grid lines = {0};
    grid_add_headings(&lines, "Calltree",
                      (const char *[]){share_heading(model), amount_heading(model), "Self",
                                       ranks > 1 ? "Max" : NULL, NULL});
    size_t hidden = 0;
    ARRAY_EACH (node, nodes) {
        if (node->depth && node->is_small && !report->settings->shows_all_rows) {
            hidden++;
            continue;
        }
        grid_add_line(&lines, node->depth > 0,
                      tree_label(model, node->name, model->contexts.items[node->source].site,
                                 MAX(node->depth, 1) - 1));
        grid_add_cell(&lines, share_text(node->inclusive.sum, nodes.items[0].inclusive.sum));
        grid_add_cell(&lines, amount_text(model, node->inclusive.sum / ranks));
        grid_add_cell(&lines, node->exclusive.sum != 0
                                  ? amount_text(model, node->exclusive.sum / ranks)
                                  : xstrdup("--"));
        if (ranks > 1)
            grid_add_cell(&lines, amount_text(model, node->inclusive.max));
    }
    grid_print(report->out, &lines);
    print_hidden_count(report->out, hidden);
    print_other_threads_hint(report, clock);
    free(nodes.items);
}
