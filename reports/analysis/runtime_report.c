/* -O runtime-report: Caliper's tree of inclusive times, for the regions or else the call tree. */
#include "reports/analysis/calltree.h"
#include "reports/analysis/labels.h"
#include "reports/analysis/measure.h"
#include "reports/analysis/region_list.h"
#include "reports/model/tree.h"

enum { COLUMN_WIDTH = 13, PERCENT_WIDTH = 10 };

/* A region that the program named keeps its whole name, and is shown however small. */
static struct row *add_node_row(struct table *table, struct labels *labels,
                                const struct tree_node *node, bool has_regions, bool shows_all)
{
    enum region_kind kind =
        has_regions ? labels->model->regions.nodes.items[node->source].kind : REGION_FUNCTION;
    struct row *row;
    if (kind == REGION_FUNCTION || kind == REGION_CALL) {
        row = add_tree_row(table, label_of(labels, node->function), &(struct site){0},
                           node->depth - 1);
        row->is_hidden = node->is_small && !shows_all;
    } else {
        row = table_add_row(table, xstrdup(node->name));
        row->indent = node->depth - 1;
    }
    return row;
}

static void fill_report(struct table *table, const void *context)
{
    const struct analysis *analysis = context;
    const struct model *model = analysis->model;
    bool has_regions = regions_exist(model);
    tree nodes =
        has_regions
            ? tree_of_regions(model)
            : tree_of_contexts(model, chosen_clock(model, analysis->settings, CLOCK_WALL), true);
    AUTO_LABELS struct labels labels =
        tree_labels(model, &nodes, analysis->settings->shows_all_rows);
    size_t hidden = 0;
    for (const struct tree_node *node = nodes.items + 1; node < nodes.items + nodes.count; node++) {
        struct row *row =
            add_node_row(table, &labels, node, has_regions, analysis->settings->shows_all_rows);
        row->parent = node->parent;
        hidden += row->is_hidden;
        table_put_text(table, node->name);
        table_put_number(table, node->inclusive.min);
        table_put_spread(table, &node->inclusive, &model->overview.ranks);
        table_put_number(table, node->inclusive.max);
        table_put_number(table, percent_of(node->inclusive.sum, nodes.items[0].inclusive.sum));
    }
    note_small_rows(table, hidden);
    free(nodes.items);
}

void analyse_runtime_report(const struct analysis *analysis, table_list *tables)
{
    const struct model *model = analysis->model;
    bool is_time = measures_seconds(model), has_regions = regions_exist(model);
    struct table *table = table_new(tables, "runtime", NULL, model->overview.ranks.count);
    table->label_heading = xstrdup("Path");
    table->layout = LAYOUT_OUTLINE;
    table->is_tree = table->is_repeat = true;
    add_name_column(table);
    struct column amounts[] = {
        statistic_column(model, NULL, is_time ? "Min time/rank" : "Min/rank"),
        spread_column(model, "total", is_time ? "Avg time/rank" : "Avg/rank"),
        statistic_column(model, NULL, is_time ? "Max time/rank" : "Max/rank")};
    TABLE_EACH (column, amounts) {
        column->width = COLUMN_WIDTH;
        column->is_sampled &= !has_regions;
        table_add_column(table, *column);
    }
    AUTO_FREE char *percent = concat(amount_heading(model), " %", NULL);
    TABLE_COLUMN(table, "percent", percent, COLUMN_PERCENT, .is_bare = true, .decimals = 6,
                 .width = PERCENT_WIDTH);
    defer_to(table, fill_report, analysis);
    add_region_list(analysis, tables)->is_main = has_regions;
    if (!has_regions)
        add_calltree_list(analysis, tables)->is_main = true;
}
