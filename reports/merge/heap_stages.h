/* Says which stages of a program own its memory. The heap is divided from the top of the call tree
 * down: the largest part is split among its large callees, for as long as it is large itself and
 * there are few parts. */
#pragma once

#include "reports/model/model.h"

/* Fills the table BY_STAGE from the heap's rows by path. `wrappers` is wrappers_find()'s. */
void heap_stages_find(struct model *model, const uint8_t *wrappers);
