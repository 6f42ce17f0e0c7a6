/* Walks one thread's stack, from inside its process or from the launcher.
 * Runs in the signal handler. */
#pragma once

#include "sampler/unwind/rule_cache.h"
#include "shm/tree.h"

struct walker {
    const struct code_map *map;
    struct rule_cache *cache;
    struct memory memory;
    /* The process's first stack pointer. The loader's entry point, which runs the constructors
     * from there, has no unwind table to say that it is the root. */
    uintptr_t root_sp;
};

enum walk_end { WALK_COMPLETE, WALK_CUT, WALK_UNKNOWN_MODULE };

/* `registers` must know at least the stack pointer and the pc. */
enum walk_end walk_stack(struct walker *walker, const struct registers *registers,
                         struct stack *stack);
