/* Bounds the call tree. Recursion can give nearly every sample a path of its own, so a tree that is
 * full keeps its largest paths, and gathers the rest in one [small paths] under each parent.
 * Functions and lines are summed apart from the tree, and lose nothing. */
#pragma once

#include "reports/model/model.h"

enum { MOST_CONTEXTS = 250000 };

static inline bool model_tree_is_full(const struct model *model)
{
    return model->contexts.count >= MOST_CONTEXTS;
}

/* This numbers the contexts anew, and forgets the resolved. The first `ranks_done` of the model's
 * ranks are whole; one more may be on its sheets. */
void model_fold_small_paths(struct model *model, size_t ranks_done);

/* For the reader of a model that has them. The caller frees it. */
char *small_paths_note(const struct model *model);
