/* Reads an experiment. Its ranks are merged in batches, one for each folder of them; threads, or
 * the tasks of --merge, take batches in turn. Batches are then merged in order, so the result is
 * the same whoever made them. */
#pragma once

#include "reports/model/model.h"

/* These return NULL or an allocated message. */
char *model_load(struct model *model);
/* Merges and caches every `tasks`th batch, for a model that stays empty. */
char *model_merge_batches(struct model *model, unsigned task, unsigned tasks, size_t *batch_count);

/* Returns NULL, or why it cannot be used; free `profile` either way. */
const char *load_rank_file(const char *folder, unsigned rank, struct profile *profile);
