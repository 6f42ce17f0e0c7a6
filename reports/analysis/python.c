/* -O python: each function's and line's time in the interpreter, in native code, and waiting. */
#include "reports/analysis/labels.h"
#include "reports/analysis/measure.h"
#include "reports/analysis/python_sums.h"
#include "reports/model/python_code.h"

static const double SMALLEST_SHARE = 0.01;

struct listing {
    struct analysis analysis;
    enum python_key key;
};

struct rows {
    const struct listing *listing;
    python_sums sums;
    ARRAY(const struct python_sum *) sorted; /* by parent, and then the largest first */
    struct python_sum whole;
    struct labels labels;
    size_t hidden;
};

static bool is_of_main_thread(const struct analysis *analysis)
{
    return analysis->settings->clock == CLOCK_WALL;
}

static int compare_sums(const void *left, const void *right)
{
    const struct python_sum *a = *(const struct python_sum *const *)left;
    const struct python_sum *b = *(const struct python_sum *const *)right;
    int order = COMPARE(a->parent, b->parent);
    order = order ? order : COMPARE(b->weight, a->weight);
    order = order ? order : COMPARE(b->total, a->total);
    return order ? order : COMPARE(a, b);
}

static bool is_hidden(const struct rows *rows, const struct python_sum *sum)
{
    return !rows->listing->analysis.settings->shows_all_rows &&
           sum->weight <= SMALLEST_SHARE * rows->whole.weight &&
           sum->total <= SMALLEST_SHARE * rows->whole.total;
}

static char *label_for(struct rows *rows, const struct python_sum *sum)
{
    const struct site *site = &sum->site;
    if (sum->name)
        return xstrdup(sum->name);
    if (rows->listing->key == BY_PYTHON_FUNCTION)
        return xstrdup(label_of(&rows->labels, site->function));
    return formatted("%s:%u  %s", site->file ? file_name(site->file) : "", site->line,
                     label_of(&rows->labels, site->function));
}

static void put_cells(struct table *table, const char *name, const struct python_sum *sum)
{
    table_put_text(table, name);
    put_site(table, &sum->site);
    table_put_number(table, sum->total / (double)table->ranks);
    TABLE_EACH (seconds, sum->seconds)
        table_put_number(table, *seconds / (double)table->ranks);
}

/* The sums whose parent is `parent`, each followed by its own. The tree has three levels. */
static void add_rows(struct table *table, struct rows *rows, uint32_t parent, unsigned depth)
{
    const struct analysis *analysis = &rows->listing->analysis;
    size_t parent_row = parent ? table->row_count : 0;
    ARRAY_EACH (entry, rows->sorted) {
        const struct python_sum *sum = *entry;
        if (sum->parent != parent || sum->total == 0)
            continue;
        rows->hidden += is_hidden(rows, sum);
        struct row *row = table_add_row(table, label_for(rows, sum));
        row->is_hidden = is_hidden(rows, sum);
        row->parent = parent_row;
        row->indent = depth;
        put_cells(table, sum->name ? sum->name : function_name(analysis->model, sum->site.function),
                  sum);
        if (sum->name)
            add_rows(table, rows, 1 + (sum - rows->sums.items), depth + 1);
    }
}

static void fill_sums(struct table *table, const void *context)
{
    const struct listing *listing = context;
    const struct analysis *analysis = &listing->analysis;
    struct rows rows = {listing,
                        python_sums_of(analysis->model, listing->key, is_of_main_thread(analysis)),
                        .labels = labels_new(analysis->model)};
    ARRAY_EACH (sum, rows.sums) {
        *ARRAY_ADD(rows.sorted) = sum;
        if (sum->parent)
            continue;
        rows.whole.total += sum->total;
        rows.whole.weight += sum->weight;
        for (int state = 0; state < PYTHON_STATES; state++)
            rows.whole.seconds[state] += sum->seconds[state];
    }
    ARRAY_SORT(rows.sorted, compare_sums);
    ARRAY_EACH (sum, rows.sums)
        if (!is_hidden(&rows, sum))
            labels_show(&rows.labels, sum->site.function);
    if (analysis->is_for_people) {
        add_total_row(table);
        put_cells(table, "Total", &rows.whole);
    }
    add_rows(table, &rows, 0, 0);
    note_small_rows(table, rows.hidden);
    labels_free(&rows.labels);
    free(rows.sorted.items);
    python_sums_free(&rows.sums);
}

static struct table *add_table(const struct analysis *analysis, table_list *tables,
                               enum python_key key)
{
    static const struct {
        const char *key, *heading;
    } states[PYTHON_STATES] = {[IN_INTERPRETER] = {"interpreter", "Interpreter"},
                               [IN_NATIVE_CODE] = {"native", "Native"},
                               [WAITING_FOR_GIL] = {"gil", "GIL Wait"},
                               [BLOCKED_OTHERWISE] = {"blocked", "Blocked"},
                               [WAITING_FOR_CORE] = {"waiting_for_core", "No Core"}};
    const struct model *model = analysis->model;
    size_t ranks = model->overview.ranks.count;
    bool is_by_line = key == BY_PYTHON_LINE;
    struct table *table = table_new(tables, is_by_line ? "python.lines" : "python.functions",
                                    is_by_line ? "Python by Line" : "Python by Function", ranks);
    table->caption = concat(is_of_main_thread(analysis) ? "Wall time of the main thread"
                                                        : "Wall time, summed over a rank's threads",
                            ", in seconds", ranks > 1 ? "; mean over ranks" : "", NULL);
    table->label_heading = xstrdup(is_by_line ? "Line and Function" : "Function");
    table->is_listed = true;
    table->is_tree = table->is_main = !is_by_line;
    add_name_column(table);
    add_site_columns(table);
    table_add_column(table, amount_column(model, "time", "Time"));
    TABLE_EACH (state, states) {
        struct column column = amount_column(model, state->key, state->heading);
        column.hides_zero = true;
        table_add_column(table, column);
    }
    struct listing listing = {*analysis, key};
    table_defer(table, fill_sums, &listing, sizeof listing);
    return table;
}

void analyse_python(const struct analysis *analysis, table_list *tables)
{
    const struct model *model = analysis->model;
    /* A comparison of saved reports takes the columns from a model without ranks. */
    if (catalog_has_python(&model->catalog) || !model->overview.ranks.count) {
        add_table(analysis, tables, BY_PYTHON_FUNCTION);
        add_table(analysis, tables, BY_PYTHON_LINE);
        return;
    }
    struct table *table = table_new(tables, "python.functions", NULL, 1);
    table->absence = xstrdup("this run has no Python frames: it ran no CPython that prun knows, or "
                             "an older prun recorded it");
    table->is_listed = table->is_main = true;
}
