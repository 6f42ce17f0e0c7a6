#include "reports/model/tree.h"

struct candidate {
    struct tree_node node; /* with its parent as a source */
    double order;
};

typedef ARRAY(struct candidate) candidates;

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    int order = COMPARE(a->node.parent, b->node.parent);
    order = order ? order : COMPARE(b->order, a->order);
    return order ? order : COMPARE(b->node.source, a->node.source);
}

/* Adds the candidates, which it frees, below the last of `nodes`. That stands for source 0. */
static void arrange(tree *nodes, candidates list, size_t source_count, const rank_list *ranks)
{
    ARRAY_SORT(list, compare_candidates);
    AUTO_FREE size_t *first_child = xcalloc(source_count, sizeof *first_child);
    for (size_t i = list.count; i--;)
        first_child[list.items[i].node.parent] = i + 1;
    tree waiting = {0};
    for (;;) {
        const struct tree_node *last = &nodes->items[nodes->count - 1];
        for (size_t at = first_child[last->source];
             at && at <= list.count && list.items[at - 1].node.parent == last->source; at++) {
            struct tree_node *child = ARRAY_ADD(waiting);
            *child = list.items[at - 1].node;
            child->parent = nodes->count - 1;
            child->depth = last->depth + 1;
        }
        if (!waiting.count)
            break;
        *ARRAY_ADD(*nodes) = waiting.items[--waiting.count];
    }
    ARRAY_EACH (node, *nodes) {
        node->inclusive = spread_over(node->inclusive, ranks);
        node->exclusive = spread_over(node->exclusive, ranks);
        node->is_small =
            node->inclusive.max < 0.01 * nodes->items[0].inclusive.sum / (double)ranks->count;
    }
    free(waiting.items);
    free(list.items);
}

bool context_may_be_start_code(const struct model *model, uint32_t number)
{
    const struct context *context = &model->contexts.items[number];
    const struct function *function = model_function(model, context->function);
    /* In a stripped program, the entry point has no name to tell so. */
    return function->module && (function->group == GROUP_ETC || !context->parent);
}

bool context_is_start_code(const struct model *model, uint32_t number)
{
    const struct context *context = &model->contexts.items[number];
    return context_may_be_start_code(model, number) && context->exclusive[CLOCK_WALL].sum == 0 &&
           context->exclusive[CLOCK_CPU].sum == 0;
}

tree tree_of_contexts(const struct model *model, enum clock_kind clock, bool from_main)
{
    candidates list = {0};
    tree nodes = {0};
    AUTO_FREE bool *is_passed_over = xcalloc(model->contexts.count, sizeof *is_passed_over);
    is_passed_over[0] = true;
    *ARRAY_ADD(nodes) =
        (struct tree_node){.name = "Total", .inclusive = model->contexts.items[0].inclusive[clock]};
    for (uint32_t number = 1; number < model->contexts.count; number++) {
        const struct context *context = &model->contexts.items[number];
        bool is_top = is_passed_over[context->parent];
        is_passed_over[number] = from_main && is_top && context_is_start_code(model, number);
        if (!is_passed_over[number] && context->inclusive[clock].seen)
            *ARRAY_ADD(list) =
                (struct candidate){{.parent = is_top ? 0 : context->parent,
                                    .source = number,
                                    .function = context->function,
                                    .name = model_function(model, context->function)->name,
                                    .inclusive = context->inclusive[clock],
                                    .exclusive = context->exclusive[clock]},
                                   -context->inclusive[clock].sum};
    }
    arrange(&nodes, list, model->contexts.count, &model->overview.ranks);
    return nodes;
}

static struct tree_node node_of_region(const struct model *model, uint32_t number)
{
    const struct region *region = &model->regions.nodes.items[number];
    return (struct tree_node){.parent = region->parent,
                              .source = number,
                              .function = region->function,
                              .name = region->name,
                              .inclusive = region->total,
                              .exclusive = region->self,
                              .calls = region->calls,
                              .calls_on_ranks =
                                  spread_over(region->calls_on_ranks, &model->overview.ranks)};
}

tree tree_of_regions(const struct model *model)
{
    candidates list = {0};
    bool has_own_main = false;
    AUTO_FREE bool *is_needed = xcalloc(model->regions.nodes.count, sizeof *is_needed);
    for (uint32_t number = model->regions.nodes.count; --number;) {
        const struct region *region = &model->regions.nodes.items[number];
        if (!is_needed[number] && !region_is_listed(region))
            continue;
        is_needed[region->parent] = true;
        has_own_main |= !region->parent && strcmp(region->name, OUTSIDE_REGIONS_NAME) == 0;
        *ARRAY_ADD(list) = (struct candidate){node_of_region(model, number), number};
    }
    tree nodes = {0};
    *ARRAY_ADD(nodes) =
        (struct tree_node){.name = "Total", .inclusive = model->regions.nodes.items[0].total};
    if (!has_own_main) {
        *ARRAY_ADD(nodes) = node_of_region(model, 0);
        nodes.items[1].depth = 1;
    }
    arrange(&nodes, list, model->regions.nodes.count, &model->overview.ranks);
    return nodes;
}

tree tree_for_export(const struct model *model, enum clock_kind clock, bool *has_regions)
{
    *has_regions = clock == CLOCK_WALL && regions_come_first(model);
    if (*has_regions)
        return tree_of_regions(model);
    tree nodes = tree_of_contexts(model, clock, true);
    ARRAY_EACH (node, nodes)
        node->name = node->depth ? model_export_name(model, node->function) : node->name;
    return nodes;
}

word_list tree_distinct_names(const tree *nodes)
{
    word_list names = {0};
    struct map uses = {0};
    ARRAY_EACH (node, *nodes) {
        uint32_t use =
            ++*map_at(&uses, node->depth ? node->parent + 1 : 0, hash_text(1, node->name));
        *ARRAY_ADD(names) = use > 1 ? formatted("%s (%u)", node->name, use) : xstrdup(node->name);
    }
    map_free(&uses);
    return names;
}
