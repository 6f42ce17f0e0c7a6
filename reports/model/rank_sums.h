/* Sparse sums for the rank that is being added: only what it touches is visited and cleared,
 * however large the model is. */
#pragma once

#include "reports/model/model.h"

/* The pointer lasts until a higher index is touched. */
static inline struct rank_amounts *sheet_touch(struct sheet *sheet, uint32_t index)
{
    while (sheet->amounts.count <= index)
        ARRAY_ADD(sheet->amounts)->is_touched = false;
    struct rank_amounts *amounts = &sheet->amounts.items[index];
    if (!amounts->is_touched)
        *ARRAY_ADD(sheet->touched) = index;
    amounts->is_touched = true;
    return amounts;
}

static inline bool sheet_has(const struct sheet *sheet, uint32_t index)
{
    return index < sheet->amounts.count && sheet->amounts.items[index].is_touched;
}

void sheet_wipe(struct sheet *sheet);
void sheet_free(struct sheet *sheet);

/* Completes a touched context's sums, once its children's are in, and credits its function. */
const struct rank_amounts *sheet_close_context(struct model *model, uint32_t context);
/* Adds a closed context's sums to its parent's. */
void sheet_pass_up(struct model *model, uint32_t context);
