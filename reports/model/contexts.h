/* Builds the model's call tree from a rank's tree of addresses. */
#pragma once

#include "reports/model/model.h"

struct code_place {
    uint32_t module; /* 1 + the catalog's index; 0 for none */
    uint64_t address;
};

/* What a stack of addresses is in the model. Most ranks have the same ones, so it is kept. */
struct resolved_stack {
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

/* The index of a node's stack. `modules` has the catalog's index for each of the profile's module
 * numbers. `known` has the resolved found so far by node number, and 0 for the others. */
uint32_t resolve_node(struct model *model, const struct profile *profile, const uint32_t *modules,
                      uint32_t *known, uint32_t node);
/* They only save work, so this changes no result. Their indexes go stale. */
void resolved_stacks_forget(struct model *model);
uint32_t resolve_child(struct model *model, uint32_t above, struct code_place place);
/* With `user_site` and its context's `charged` filled in. */
const struct resolved_stack *resolved_stack_complete(struct model *model, uint32_t stack);

/* Makes it if need be. */
uint32_t context_child(struct model *model, uint32_t parent, uint32_t function, uint32_t site);

/* Empties the tree, but leaves its memory to read the old contexts from. */
void contexts_forget(struct model *model);
/* As the last, with all its sums. */
void context_put_back(struct model *model, struct context context);
