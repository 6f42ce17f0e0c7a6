/* Builds the model's call tree from a rank's tree of addresses. */
#pragma once

#include "reports/model.h"

/* What one of a rank's nodes is in the model. */
struct node_meaning {
    uint32_t context;  /* at which its samples count */
    uint32_t mpi_call; /* the outermost MPI function down to here, or NO_FUNCTION */
    uint32_t site;     /* the last USER frame above that */

    uint32_t callees_parent; /* differs from `context` for a hook, which shows only as a leaf */
    uint32_t calling_node;   /* the last that is no hook */
    uint32_t user_node;
};

/* By node number. `modules` has the catalog's index for each of the profile's module numbers. */
struct node_meaning *contexts_of_profile(struct model *model, const struct profile *profile,
                                         const uint32_t *modules);

uint32_t context_charged_function(struct model *model, uint32_t context);
