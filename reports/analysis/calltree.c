/* -O calltree: time from main() downwards. */
#include "reports/analysis/calltree.h"

#include "reports/analysis/functions.h"
#include "reports/analysis/measure.h"

enum { USUAL_LISTED_NODES = 10000 };

struct labels tree_labels(const struct model *model, const tree *nodes, bool shows_all)
{
    struct labels labels = labels_new(model);
    ARRAY_EACH (node, *nodes)
        if (node->depth && (shows_all || !node->is_small))
            labels_show(&labels, node->function);
    return labels;
}

static void fill_tree(struct table *table, const void *context)
{
    const struct analysis *analysis = context;
    const struct model *model = analysis->model;
    const rank_list *ranks = &model->overview.ranks;
    tree nodes = tree_of_contexts(model, chosen_clock(model, analysis->settings, CLOCK_WALL), true);
    AUTO_LABELS struct labels labels =
        tree_labels(model, &nodes, analysis->settings->shows_all_rows);
    size_t hidden = 0;
    ARRAY_EACH (node, nodes) {
        bool is_hidden = node->depth && node->is_small && !analysis->settings->shows_all_rows;
        hidden += is_hidden;
        if (is_hidden && analysis->is_for_people)
            continue;
        const struct site *site =
            &model->catalog.sites.items[model->contexts.items[node->source].site];
        if (node->depth) {
            struct row *row =
                add_tree_row(table, label_of(&labels, node->function), site, node->depth - 1);
            row->parent = node->parent + 1;
            row->is_hidden = is_hidden;
        } else {
            add_total_row(table);
        }
        table_put_text(table, node->name);
        if (model->selection.by_line)
            put_site(table, site);
        table_put_number(table, percent_of(node->inclusive.sum, nodes.items[0].inclusive.sum));
        table_put_spread(table, &node->inclusive, ranks);
        table_put_spread(table, &node->exclusive, ranks);
        table_put_number(table, node->inclusive.max);
    }
    note_small_rows(table, hidden);
    note_other_threads(table, analysis);
    free(nodes.items);
}

static void add_tree(const struct analysis *analysis, table_list *tables, const char *key,
                     const char *title)
{
    const struct model *model = analysis->model;
    struct table *table = measured_table(tables, model, key, title,
                                         chosen_clock(model, analysis->settings, CLOCK_WALL), "");
    struct column self = spread_column(model, "self", "Self");
    self.hides_zero = true;
    table->label_heading = xstrdup("Calltree");
    table->is_tree = true;
    add_name_column(table);
    if (model->selection.by_line)
        add_site_columns(table);
    table_add_column(table, percent_column(model));
    table_add_column(table, spread_column(model, "total", amount_heading(model)));
    table_add_column(table, self);
    table_add_column(table, max_column(model));
    defer_to(table, fill_tree, analysis);
}

/* A context never weighs more than its parent, so the heaviest ones form a tree. */
static double context_weight(const struct context *context)
{
    return MAX(context->inclusive[CLOCK_WALL].sum, context->inclusive[CLOCK_CPU].sum);
}

static int compare_falling(const void *left, const void *right)
{
    return COMPARE(*(const double *)right, *(const double *)left);
}

/* Recursion can give nearly every sample a path of its own, and a node takes 700 bytes of JSON. */
static double heaviest_omitted(const struct model *model)
{
    size_t count = model->contexts.count;
    if (count <= USUAL_LISTED_NODES)
        return -1;
    AUTO_FREE double *weights = xcalloc(count, sizeof *weights);
    for (size_t i = 0; i < count; i++)
        weights[i] = context_weight(&model->contexts.items[i]);
    qsort(weights, count, sizeof *weights, compare_falling);
    return weights[USUAL_LISTED_NODES];
}

struct listed_context {
    uint32_t row;    /* 1 + its number; 0 if it has none */
    bool is_omitted; /* for being light, or under one that is */
    double omitted;  /* the mean wall time of its omitted callees */
};

static struct listed_context *choose_contexts(const struct model *model, bool takes_all)
{
    double too_light = takes_all ? -1 : heaviest_omitted(model);
    struct listed_context *listed = xcalloc(model->contexts.count + 1, sizeof *listed);
    for (uint32_t number = 1, rows = 0; number < model->contexts.count; number++) {
        const struct context *context = &model->contexts.items[number];
        struct listed_context *parent = &listed[context->parent];
        bool is_top = !parent->row && !parent->is_omitted;
        if ((!context->inclusive[CLOCK_WALL].seen && !context->inclusive[CLOCK_CPU].seen) ||
            (is_top && context_is_start_code(model, number)))
            continue;
        listed[number].is_omitted =
            parent->is_omitted || (!is_top && context_weight(context) <= too_light);
        if (listed[number].is_omitted)
            parent->omitted +=
                context->inclusive[CLOCK_WALL].sum / (double)model->overview.ranks.count;
        else
            listed[number].row = ++rows;
    }
    return listed;
}

static void fill_list(struct table *table, const void *given)
{
    const struct analysis *analysis = given;
    const struct model *model = analysis->model;
    AUTO_FREE struct listed_context *listed =
        choose_contexts(model, analysis->settings->shows_all_rows);
    AUTO_LABELS struct labels labels = labels_of_listed(model);
    for (uint32_t number = 1; number < model->contexts.count; number++) {
        const struct context *context = &model->contexts.items[number];
        if (!listed[number].row)
            continue;
        const struct function *function = model_function(model, context->function);
        table_add_row(table, NULL)->parent = listed[context->parent].row;
        table_put_text(table, function->name);
        table_put_text(table, model->catalog.groups->names.items[function->group]);
        table_put_number(table, context->samples[CLOCK_WALL]);
        put_clocks(table, model, context->exclusive, context->inclusive);
        table_put_number(table, listed[number].omitted);
        table_put_text(table, label_of(&labels, context->function));
        /* One caller can have several of one name, such as <lambda>. */
        if (function_is_python(function))
            put_site(table, &(struct site){.file = function->file, .line = function->line});
    }
}

struct table *add_calltree_list(const struct analysis *analysis, table_list *tables)
{
    struct table *table = list_new(tables, analysis->model, "calltree");
    table->is_tree = true;
    add_name_column(table);
    TABLE_COLUMN(table, .key = "group");
    TABLE_COLUMN(table, .key = "samples", .kind = COLUMN_COUNT);
    add_clock_columns(table, analysis->model);
    table_add_column(table, amount_column(analysis->model, "omitted", NULL));
    TABLE_COLUMN(table, .key = "label");
    add_site_columns(table);
    defer_to(table, fill_list, analysis);
    return table;
}

void analyse_calltree(const struct analysis *analysis, table_list *tables)
{
    add_tree(analysis, tables, "tree", "Call Tree");
    add_calltree_list(analysis, tables)->is_main = true;
}

void analyse_calltree_by_line(const struct analysis *analysis, table_list *tables)
{
    add_tree(analysis, tables, "tree_by_line", "Call Tree with Line Numbers");
}
