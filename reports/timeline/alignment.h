/* Puts hosts whose dates differ on one time axis.
 *
 * No rank leaves a barrier, or a collective like it, before every rank has entered. So each one
 * that ranks on two hosts share bounds the difference of their dates from both sides, and the
 * narrowest bounds are about one message's latency apart. The first host's date stands. Another is
 * moved to the middle of its bounds, unless they allow its own date. */
#pragma once

#include "reports/model/model.h"

struct alignment {
    int64_t *offsets_ns; /* to add to each rank's dates, by its index in the overview */
    int64_t origin_ns;   /* the date at which the axis begins: that of the earliest start */
    int64_t largest_offset_ns;
    int64_t error_ns; /* by which two ranks may still disagree; below 0 if that is not known */
};

/* For the first `rank_count` of the overview's ranks. */
struct alignment alignment_find(const struct model *model, size_t rank_count);
void alignment_free(struct alignment *alignment);
