/* Sparse sums for the rank that is being added: only what it touches is visited and cleared,
 * however large the model is. */
#pragma once

#include "reports/model/model.h"

/* The pointer lasts until a higher index is touched. */
static inline struct rank_amounts *rank_sums_touch(struct rank_sums *sums, uint32_t index)
{
    while (sums->amounts.count <= index)
        ARRAY_ADD(sums->amounts)->is_touched = false;
    struct rank_amounts *amounts = &sums->amounts.items[index];
    if (!amounts->is_touched)
        *ARRAY_ADD(sums->touched) = index;
    amounts->is_touched = true;
    return amounts;
}

static inline bool rank_sums_has(const struct rank_sums *sums, uint32_t index)
{
    return index < sums->amounts.count && sums->amounts.items[index].is_touched;
}

void rank_sums_wipe(struct rank_sums *sums);
void rank_sums_free(struct rank_sums *sums);

/* Completes a touched context's sums, once its children's are in, and credits its function. */
const struct rank_amounts *rank_sums_close_context(struct model *model, uint32_t context);
/* Adds a closed context's sums to its parent's. */
void rank_sums_pass_up(struct model *model, uint32_t context);
