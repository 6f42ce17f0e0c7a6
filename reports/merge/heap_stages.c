#include "reports/merge/heap_stages.h"

#include "reports/merge/wrappers.h"

enum { MOST_STAGES = 12 };

/* Of the whole heap: the least that is a stage, and the least that is split further. */
static const double LEAST_SHARE = 0.03, LEAST_SPLIT_SHARE = 0.2;

/* One of the call tables' paths. */
struct heap_node {
    double below;      /* the live bytes of the calls under it */
    bool is_candidate; /* large, and the program's code outside the wrappers */
    bool is_stage;
    bool is_settled; /* a stage that will not be split */
};

struct heap_tree {
    const struct path_tree *paths;
    struct heap_node *nodes;
    ARRAY(uint32_t) candidates; /* parents first */
};

static uint32_t parent_of(const struct heap_tree *tree, uint32_t path)
{
    return tree->paths->steps.items[path - 1].parent;
}

static void weigh(struct heap_tree *tree, const struct model *model, const uint8_t *wrappers)
{
    ARRAY_EACH (row, model->calls.by[BY_PATH].rows)
        tree->nodes[row->place].below += row->group == CALLS_HEAP ? row->live_at_peak : 0;
    for (uint32_t path = tree->paths->steps.count; path; path--)
        tree->nodes[parent_of(tree, path)].below += tree->nodes[path].below;
    for (uint32_t path = 1; path <= tree->paths->steps.count; path++) {
        uint32_t function = tree->paths->steps.items[path - 1].function;
        struct heap_node *node = &tree->nodes[path];
        node->is_candidate = node->below > 0 && node->below >= LEAST_SHARE * tree->nodes[0].below &&
                             !is_wrapper(wrappers, function, CALLS_HEAP) &&
                             model_function(model, function)->group != GROUP_ETC &&
                             model_function(model, function)->group != GROUP_HEAP;
        if (node->is_candidate)
            *ARRAY_ADD(tree->candidates) = path;
    }
}

static uint32_t candidate_above(const struct heap_tree *tree, uint32_t path)
{
    do
        path = parent_of(tree, path);
    while (path && !tree->nodes[path].is_candidate);
    return path;
}

/* Gives the number of the nearest candidates below a path, and one of them. */
static size_t count_branches(const struct heap_tree *tree, uint32_t path, uint32_t *branch)
{
    size_t count = 0;
    ARRAY_EACH (candidate, tree->candidates)
        if (candidate_above(tree, *candidate) == path) {
            *branch = *candidate;
            count++;
        }
    return count;
}

/* Follows the stage down to where its memory first parts ways. Returns how many stages it adds. */
static size_t split(struct heap_tree *tree, uint32_t stage, size_t room)
{
    double least = LEAST_SHARE * tree->nodes[0].below;
    uint32_t fork = stage, branch = 0;
    size_t count;
    while ((count = count_branches(tree, fork, &branch)) == 1 && stage &&
           tree->nodes[stage].below - tree->nodes[branch].below < least)
        fork = branch;
    tree->nodes[stage].is_settled = true;
    if (count > room)
        return 0;
    ARRAY_EACH (candidate, tree->candidates)
        tree->nodes[*candidate].is_stage |= candidate_above(tree, *candidate) == fork;
    return count;
}

static void choose_stages(struct heap_tree *tree)
{
    for (size_t count = split(tree, 0, SIZE_MAX); count < MOST_STAGES;) {
        uint32_t largest = 0;
        double bytes = LEAST_SPLIT_SHARE * tree->nodes[0].below;
        ARRAY_EACH (path, tree->candidates) {
            const struct heap_node *node = &tree->nodes[*path];
            if (node->is_stage && !node->is_settled && node->below > bytes) {
                largest = *path;
                bytes = node->below;
            }
        }
        if (!largest)
            break;
        count += split(tree, largest, MOST_STAGES - count);
    }
}

void heap_stages_find(struct model *model, const uint8_t *wrappers)
{
    struct call_tables *calls = &model->calls;
    AUTO_FREE struct heap_node *nodes = xcalloc(calls->paths.steps.count + 1, sizeof *nodes);
    struct heap_tree tree = {.paths = &calls->paths, .nodes = nodes};
    weigh(&tree, model, wrappers);
    choose_stages(&tree);
    ARRAY_EACH (row, calls->by[BY_PATH].rows) {
        if (row->group != CALLS_HEAP || !tree.candidates.count)
            continue;
        uint32_t stage = row->place;
        while (stage && !nodes[stage].is_stage)
            stage = parent_of(&tree, stage);
        struct call_row *sum = call_table_row(&calls->by[BY_STAGE], CALLS_HEAP, NO_FUNCTION, stage);
        sum->calls += row->calls;
        sum->bytes += row->bytes;
        sum->live_at_peak += row->live_at_peak;
    }
    free(tree.candidates.items);
}
