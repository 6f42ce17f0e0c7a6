/* Keeps a batch's merged ranks in the experiment, for as long as their files stay as they are. Only
 * unfiltered models are kept. */
#pragma once

#include "reports/model/model.h"

/* Take it before the files are read. 0 if the model is not one to keep. */
uint64_t batch_fingerprint(const struct model *model, const rank_list *ranks);

/* Fills a new model, as model_decode() does. Free it either way. */
bool batch_cache_read(struct model *batch, const rank_list *ranks, uint64_t fingerprint);
/* False, with errno, if it should have been written and was not. */
bool batch_cache_write(const struct model *batch, const rank_list *ranks, uint64_t fingerprint);
