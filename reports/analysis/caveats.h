/* What a reader must know before trusting the numbers, as sentences for any format. */
#pragma once

#include "reports/model/model.h"

word_list caveats_collect(const struct model *model);

/* "rank 3" or "ranks 0-3,8", cut short if long. The caller frees it. */
char *ranks_phrase(const rank_set *ranks);
