/* Grows the model's call tree of functions from stacks of addresses. */
#pragma once

#include "reports/model/model.h"
#include "reports/model/python_trail.h"

/* A frame, in numbers that hold for the whole model. */
struct code_place {
    uint32_t module; /* 1 + the catalog's index; 0 for a frame that is no native code */
    /* In module 0: a marker, or FIRST_NAMED_FRAME plus the catalog's site of a named frame. */
    uint64_t address;
    bool is_interpreters; /* as in struct context */
};

/* What a stack of addresses is in the model. */
struct resolved_stack {
    uint32_t context;   /* at which it ends */
    uint32_t mpi_call;  /* the outermost MPI function on it, or NO_FUNCTION */
    uint32_t user_site; /* of the last USER frame above that; but see python_trail_ends_in_site() */
    bool is_user_code;  /* that frame is the innermost, or has only its interpreter below it */
    bool is_passed_over; /* the innermost frame is below Python, and is no call's site */
    bool is_in_parallel_region;
    bool is_complete;     /* see resolved_stack_complete() */
    bool has_launch_site; /* see merge/rank_devices.h */
    uint8_t groups_noted; /* a bit for each group of -g whose call edges have been noted up to it */
    uint32_t address_number; /* 1 + the index of its sampled address; 0 until that is needed */
    uint32_t code_point;     /* see merge/rank_loops.h; 0 until that is needed */

    /* prun's own frames show as [prun] where a stack ends in them, and are left out elsewhere. */
    uint32_t callees_parent;  /* the context that the next frame hangs under */
    struct code_place caller; /* the last frame that is not prun's */
    struct code_place user;   /* the last USER frame above `mpi_call` */
    struct code_place site;   /* the frame of `user_site` */
    struct python_trail python;
};

/* `modules` has the catalog's index for each of the profile's module numbers. */
struct code_place code_place_of(struct model *model, const struct profile *profile,
                                const uint32_t *modules, const struct profile_node *frame);

/* The number of the stack that is `above` and then one more frame. */
uint32_t resolve_child(struct model *model, uint32_t above, struct code_place place);
/* The number of a node's stack. `known` has those found so far by node number, and else 0. */
uint32_t resolve_node(struct model *model, const struct profile *profile, const uint32_t *modules,
                      uint32_t *known, uint32_t node);
/* With `user_site` and its context's `charged` filled in. It may add contexts. */
const struct resolved_stack *resolved_stack_complete(struct model *model, uint32_t stack);
/* The cache only saves work, so this changes no result. The stacks' numbers go stale. */
void resolved_stacks_forget(struct model *model);

/* The one with the same parent, function, site and kind of inlining, made if need be. */
uint32_t context_like(struct model *model, const struct context *wanted);
/* The same, for a function that is at no known line and is not inlined from a system header. */
uint32_t context_child(struct model *model, uint32_t parent, uint32_t function);
/* Its `charged`, which is found if need be. It may add contexts. */
uint32_t context_charged(struct model *model, uint32_t context);

/* To number the contexts anew: the first empties the tree, but leaves its memory as it is to read
 * the old contexts from. The second appends one with all its sums. */
void contexts_forget(struct model *model);
void context_put_back(struct model *model, struct context context);
