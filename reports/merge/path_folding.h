/* Bounds the paths of counted calls. When there are too many, the weightiest are kept, and the rest
 * are gathered in a [small paths] under their nearest caller that is kept. */
#pragma once

#include "reports/model/model.h"

enum { MOST_PATH_STEPS = 400000, MOST_PATH_ROWS = 200000 };

/* Not while a rank is being added. Paths and resolved stacks may get new numbers. */
void fold_call_paths_if_due(struct model *model);
