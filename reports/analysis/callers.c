/* -O callers: each function's own time, split by the chain of callers that led to it. */
#include <math.h>

#include "reports/analysis/labels.h"
#include "reports/analysis/measure.h"
#include "reports/model/tree.h"

static const double SMALLEST_SHARE = 0.01;

/* Some of a function's time, and the node of the call tree that its chain has reached. */
struct strand {
    uint32_t node;
    uint64_t place; /* that node's function and site */
    double time;
    double place_time; /* of all the strands here that are at that place */
};

struct walk {
    const struct model *model;
    const tree *nodes;
};

/* The strands that make one row. */
struct bundle {
    struct strand *first;
    size_t count;
    unsigned depth;
    size_t parent; /* 1 + the number of the row that it hangs under */
};

typedef ARRAY(struct bundle) bundles;

static int compare_strands(const void *left, const void *right)
{
    const struct strand *a = left, *b = right;
    return a->place_time != b->place_time ? COMPARE(a->place_time, b->place_time)
                                          : COMPARE(b->place, a->place);
}

/* Splits the strands by place, and stacks the bundles so that the largest is taken next. */
static void split(struct walk *walk, struct bundle whole, bundles *waiting)
{
    struct strand *end = whole.first + whole.count;
    for (struct strand *strand = whole.first; strand < end; strand++) {
        const struct tree_node *node = &walk->nodes->items[strand->node];
        uint32_t site = whole.depth ? walk->model->contexts.items[node->source].site : 0;
        strand->place = strand->node ? (uint64_t)site << 32 | node->function : UINT64_MAX;
        strand->place_time = 0;
    }
    for (int is_summed = 0; whole.count && is_summed < 2; is_summed++) {
        qsort(whole.first, whole.count, sizeof *whole.first, compare_strands);
        for (struct strand *start = whole.first, *next; start < end; start = next) {
            double sum = 0;
            for (next = start; next < end && next->place == start->place; next++)
                sum += next->time;
            for (struct strand *strand = start; strand < next; strand++)
                strand->place_time = sum;
            if (is_summed && start->node)
                *ARRAY_ADD(*waiting) =
                    (struct bundle){start, next - start, whole.depth, whole.parent};
        }
    }
}

static void put_cells(struct table *table, const struct walk *walk, const struct tree_node *node,
                      const struct site *site, double time)
{
    table_put_text(table, node->name);
    if (walk->model->selection.by_line)
        put_site(table, site);
    table_put_number(table, percent_of(time, walk->nodes->items[0].inclusive.sum));
    table_put_number(table, time / (double)table->ranks);
}

/* Many small paths can add up to one row, so a function is judged by all of its nodes. */
static void show_callers(struct labels *labels, const tree *nodes, double least_time)
{
    AUTO_FREE double *sums = xcalloc(labels->model->catalog.functions.count + 1, sizeof *sums);
    for (size_t i = 1; i < nodes->count; i++) {
        const struct tree_node *node = &nodes->items[i];
        sums[node->function] += fabs(node->inclusive.sum);
        if (sums[node->function] >= least_time)
            labels_show(labels, node->function);
    }
}

static void fill_callers(struct table *table, const void *context)
{
    const struct analysis *analysis = context;
    const struct model *model = analysis->model;
    const struct site *sites = model->catalog.sites.items;
    tree nodes = tree_of_contexts(model, chosen_clock(model, analysis->settings, CLOCK_WALL), true);
    double total = nodes.items[0].inclusive.sum;
    double least_time = analysis->settings->shows_all_rows ? -INFINITY : SMALLEST_SHARE * total;
    struct walk walk = {model, &nodes};
    AUTO_LABELS struct labels labels = labels_new(model);
    show_callers(&labels, &nodes, least_time);
    ARRAY(struct strand) strands = {0};
    ARRAY_EACH (node, nodes)
        if (node->exclusive.sum != 0)
            *ARRAY_ADD(strands) =
                (struct strand){.node = node - nodes.items, .time = node->exclusive.sum};
    add_total_row(table);
    put_cells(table, &walk, nodes.items, sites, total);
    bundles waiting = {0};
    if (strands.count)
        split(&walk, (struct bundle){strands.items, strands.count, 0, table->row_count}, &waiting);
    while (waiting.count) {
        struct bundle bundle = waiting.items[--waiting.count];
        if (bundle.first->place_time < least_time) {
            table->omitted_rows++;
            continue;
        }
        const struct tree_node *node = &nodes.items[bundle.first->node];
        const struct site *site = &sites[bundle.first->place >> 32];
        add_tree_row(table, label_of(&labels, node->function), site, bundle.depth)->parent =
            bundle.parent;
        put_cells(table, &walk, node, site, bundle.first->place_time);
        for (size_t i = 0; i < bundle.count; i++)
            bundle.first[i].node = nodes.items[bundle.first[i].node].parent;
        bundle.depth++;
        bundle.parent = table->row_count;
        split(&walk, bundle, &waiting);
    }
    note_small_rows(table, table->omitted_rows);
    note_other_threads(table, analysis);
    free(waiting.items);
    free(strands.items);
    free(nodes.items);
}

static void add_callers(const struct analysis *analysis, table_list *tables, const char *key,
                        const char *title)
{
    const struct model *model = analysis->model;
    struct table *table = measured_table(tables, model, key, title,
                                         chosen_clock(model, analysis->settings, CLOCK_WALL), "");
    table->label_heading = xstrdup("Function, then Callers");
    table->is_tree = true;
    add_name_column(table);
    if (model->selection.by_line)
        add_site_columns(table);
    table_add_column(table, percent_column(model));
    table_add_column(table, amount_column(model, "mean", amount_heading(model)));
    defer_to(table, fill_callers, analysis);
}

void analyse_callers(const struct analysis *analysis, table_list *tables)
{
    add_callers(analysis, tables, "callers", "Functions and Their Callers");
}

void analyse_callers_by_line(const struct analysis *analysis, table_list *tables)
{
    add_callers(analysis, tables, "callers_by_line",
                "Functions and Their Callers, with Line Numbers");
}
