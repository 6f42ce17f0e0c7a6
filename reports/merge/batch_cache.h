/* Keeps a batch's merged ranks in the experiment, for as long as their files stay as they are. Only
 * unfiltered models are kept. */
#pragma once

#include "reports/model/model.h"

/* Take it before the files are read. 0 if the model is not one to keep. */
uint64_t batch_fingerprint(const struct model *model, const rank_list *ranks);

bool batch_cache_read(const struct model *model, const rank_list *ranks, uint64_t fingerprint,
                      struct bytes *written);
/* False, with errno, if it should have been written and was not. */
bool batch_cache_write(const struct model *model, const rank_list *ranks, uint64_t fingerprint,
                       const struct bytes *written);
