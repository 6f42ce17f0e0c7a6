/* -O callers: each function's own time, split by the chain of callers that led to it. */
#include "reports/analysis/cells.h"
#include "reports/model/tree.h"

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
    double least_time;
    size_t hidden;
    grid lines;
};

struct bundle {
    struct strand *first;
    size_t count;
    unsigned depth;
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
                *ARRAY_ADD(*waiting) = (struct bundle){start, next - start, whole.depth};
        }
    }
}

static void add_row(struct walk *walk, int level, char *label, double time)
{
    grid_add_line(&walk->lines, level, label);
    grid_add_cell(&walk->lines, share_text(time, walk->nodes->items[0].inclusive.sum));
    grid_add_cell(&walk->lines,
                  amount_text(walk->model, time / (double)walk->model->overview.ranks.count));
}

void write_callers_view(const struct report *report, const struct view *view)
{
    const struct model *model = view->needs & NEEDS_LINES ? report->model_by_line : report->model;
    enum clock_kind clock = report_clock(report, CLOCK_WALL);
    tree nodes = tree_of_contexts(model, clock, true);
    double total = nodes.items[0].inclusive.sum;
    struct walk walk = {.model = model,
                        .nodes = &nodes,
                        .least_time = report->settings->shows_all_rows ? -1e300 : 0.01 * total};
    ARRAY(struct strand) strands = {0};
    ARRAY_EACH (node, nodes)
        if (node->exclusive.sum != 0)
            *ARRAY_ADD(strands) =
                (struct strand){.node = node - nodes.items, .time = node->exclusive.sum};
    print_heading(report->out, model,
                  view->needs & NEEDS_LINES ? "Functions and Their Callers, with Line Numbers"
                                            : "Functions and Their Callers",
                  clock, "");
    grid_add_headings(&walk.lines, "Function, then Callers",
                      (const char *[]){share_heading(model), amount_heading(model), NULL});
    add_row(&walk, 0, xstrdup("Total"), total);
    bundles waiting = {0};
    split(&walk, (struct bundle){strands.items, strands.count, 0}, &waiting);
    while (waiting.count) {
        struct bundle bundle = waiting.items[--waiting.count];
        if (bundle.first->place_time < walk.least_time) {
            walk.hidden++;
            continue;
        }
        add_row(&walk, 1,
                tree_label(model, nodes.items[bundle.first->node].name, bundle.first->place >> 32,
                           bundle.depth),
                bundle.first->place_time);
        for (size_t i = 0; i < bundle.count; i++)
            bundle.first[i].node = nodes.items[bundle.first[i].node].parent;
        bundle.depth++;
        split(&walk, bundle, &waiting);
    }
    grid_print(report->out, &walk.lines);
    print_hidden_count(report->out, walk.hidden);
    print_other_threads_hint(report, clock);
    free(waiting.items);
    free(strands.items);
    free(nodes.items);
}
