#include "reports/model/path_tree.h"

uint32_t path_tree_extend(struct path_tree *tree, uint32_t parent, uint32_t function)
{
    uint32_t *number = map_at(&tree->numbers, parent, function);
    (void)ARRAY_NUMBERED(tree->steps, number, parent, function);
    return *number;
}

void path_tree_functions(const struct path_tree *tree, uint32_t path, function_path *functions)
{
    functions->count = 0;
    for (uint32_t at = path; at; at = tree->steps.items[at - 1].parent)
        *ARRAY_ADD(*functions) = 0;
    size_t position = functions->count;
    for (uint32_t at = path; position; at = tree->steps.items[at - 1].parent)
        functions->items[--position] = tree->steps.items[at - 1].function;
}

void path_tree_free(struct path_tree *tree)
{
    free(tree->steps.items);
    map_free(&tree->numbers);
}
