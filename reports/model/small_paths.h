/* The call tree is bounded. Recursion can give nearly every sample a path of its own, so a tree
 * that is full keeps its largest paths, and gathers the rest in one [small paths] under each
 * parent. Functions and lines are summed apart from the tree, and lose nothing. */
#pragma once

#include "reports/model/model.h"

enum { MOST_CONTEXTS = 250000 };

static inline bool model_tree_is_full(const struct model *model)
{
    return model->contexts.count >= MOST_CONTEXTS;
}

/* For the reader of a model that has them. The caller frees it. */
char *small_paths_note(const struct model *model);
