/* Walks one thread's stack, from inside its process or from the launcher.
 * Runs in the signal handler. */
#pragma once

#include "shm/tree.h"
#include "unwind/rule_cache.h"

struct walker {
    const struct code_map *map;
    struct rule_cache *cache;
    struct memory memory;
    /* The process's first stack pointer. The loader's entry point, which runs the constructors
     * from there, has no unwind table to say that it is the root. */
    uintptr_t root_sp;
    /* If not 0, the walk stops behind the frame that holds this address. */
    uintptr_t stop_at;
};

enum walk_end { WALK_COMPLETE, WALK_CUT, WALK_UNKNOWN_MODULE, WALK_STOPPED };

/* The registers that cached rules follow. */
struct frame {
    uintptr_t pc;
    uintptr_t sp;
    uintptr_t fp;
    bool knows_fp;
};

struct registers registers_of_frame(const struct frame *frame);

/* The key of the first frame from `frame` outwards that is not in a runtime, or else of `frame`
 * itself. Uses only cached rules and reads only `stack`, so it may be interrupted by a sample.
 * Returns 0 if those do not suffice. */
uint64_t walk_to_call_site(const struct walker *walker, const struct window *stack,
                           struct frame frame);

/* Adds to the frames that `stack` has. `registers` must know at least the stack pointer and the
 * pc. */
enum walk_end walk_stack(struct walker *walker, const struct registers *registers,
                         struct stack *stack);
