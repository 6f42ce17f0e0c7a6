/* Reads an experiment. Its ranks are merged in batches, one for each folder of them; threads, or
 * the tasks of --merge, take batches in turn. Batches are then merged in order, so the result is
 * the same whoever made them. */
#pragma once

#include "base/error.h"
#include "reports/model/model.h"

/* Fills a new model. A window in its selection moves to the edges that were really used. */
struct error *model_load(struct model *model);
/* Merges and caches every `tasks`th batch, for a model that stays empty. */
struct error *model_merge_batches(struct model *model, unsigned task, unsigned tasks,
                                  size_t *batch_count);

/* Free `profile` either way. */
struct error *load_rank_file(const struct model *model, unsigned rank, struct profile *profile);
