/* One rank's amounts on the call tree, and by function. */
#pragma once

#include "reports/merge/sparse.h"
#include "reports/model/model.h"

struct rank_amounts {
    double self[CLOCK_KINDS];
    double total[CLOCK_KINDS];
    double exclusive[CLOCK_KINDS];
    double inclusive[CLOCK_KINDS];
};

struct context_sums {
    SPARSE(struct rank_amounts) contexts;
    SPARSE(struct rank_amounts) functions;
};

/* Completes a touched context's sums, once its children's are in, and credits its function. */
void context_sums_close(struct context_sums *sums, const struct model *model, uint32_t context);
/* Adds a closed context's sums to its parent's. */
void context_sums_pass_up(struct context_sums *sums, const struct model *model, uint32_t context);
/* Closes all, and adds them to the model as those of its last rank. */
void context_sums_spread(struct context_sums *sums, struct model *model);
