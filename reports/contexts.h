/* Builds the model's call tree from a rank's tree of addresses. */
#pragma once

#include "reports/model.h"

struct code_place {
    uint32_t module; /* 1 + the catalog's index; 0 for none */
    uint64_t address;
};

/* What a stack of addresses is in the model. Most ranks have the same ones, so it is kept. */
struct node_meaning {
    uint32_t context;   /* at which its samples count */
    uint32_t mpi_call;  /* the outermost MPI function down to here, or NO_FUNCTION */
    uint32_t user_site; /* of the last USER frame above that */
    bool is_user_code;  /* that frame is the innermost */
    bool is_in_parallel_region;
    bool is_complete;

    uint32_t callees_parent;  /* differs from `context` for a hook, which shows only as a leaf */
    struct code_place caller; /* the last frame that is no hook */
    struct code_place user;
};

/* For each node number, an index into the model's meanings. `modules` has the catalog's index for
 * each of the profile's module numbers. The caller frees the result. */
uint32_t *meanings_of_profile(struct model *model, const struct profile *profile,
                              const uint32_t *modules);
uint32_t meaning_child(struct model *model, uint32_t above, struct code_place place);
/* With `user_site` and its context's `charged` filled in. */
const struct node_meaning *meaning_complete(struct model *model, uint32_t meaning);

/* Makes it if need be. */
uint32_t context_child(struct model *model, uint32_t parent, uint32_t function, uint32_t site);
