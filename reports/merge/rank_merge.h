/* Adds ranks' profiles to a model, one at a time. */
#pragma once

#include "reports/model/model.h"

struct rank_state;

/* Borrows the model. */
struct rank_state *rank_merge_begin(struct model *model);
/* In rising order of rank. */
void rank_merge_add(struct rank_state *rank, unsigned number, const struct profile *profile);
/* Frees the state. The model can then be merged into another, or finished. */
void rank_merge_end(struct rank_state *rank);
