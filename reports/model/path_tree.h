/* Lists of functions, each kept once and known by a number. Number 0 is the empty list. */
#pragma once

#include "base/map.h"
#include "base/support.h"

typedef ARRAY(uint32_t) function_path;

/* A list: a shorter one, and then one function more. */
struct path_step {
    uint32_t parent;
    uint32_t function;
};

struct path_tree {
    ARRAY(struct path_step) steps; /* list n is steps.items[n - 1] */
    struct map numbers;
};

/* Makes it if need be. */
uint32_t path_tree_extend(struct path_tree *tree, uint32_t parent, uint32_t function);
/* Replaces `functions` by those of the list, in order. */
void path_tree_functions(const struct path_tree *tree, uint32_t path, function_path *functions);
void path_tree_free(struct path_tree *tree);
