/* Walks one thread's stack, from inside its process or from the launcher.
 * Runs in the signal handler. */
#pragma once

#include "shm/tree.h"
#include "unwind/rule_cache.h"

struct walker {
    const struct code_map *map;
    struct rule_cache *cache;
    struct generated_view *generated;
    struct memory memory;
    /* The process's first stack pointer. The loader's entry point, which runs the constructors
     * from there, has no unwind table to say that it is the root. */
    uintptr_t root_sp;
    /* If not 0, the walk stops behind the frame that holds this address. */
    uintptr_t stop_at;
    /* If not NULL, it gets the stack pointer of each frame but [cut], at that frame's depth. */
    uintptr_t *stack_pointers;
    /* Whether the last walk has frames in no module. That may also be a library that is new. */
    bool met_generated_code;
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

/* Replaces `frame` by its caller's, if a cached rule and `stack` suffice. A sample may interrupt
 * it. */
static inline bool walk_one_cached_frame(const struct walker *walker, const struct window *stack,
                                         struct frame *frame)
{
    struct rule rule;
    if (!rule_cache_get(walker->cache, frame->pc, &rule) ||
        (rule.kind != RULE_FROM_SP && rule.kind != RULE_FROM_FP))
        return false;
    uintptr_t sp = (rule.kind == RULE_FROM_SP ? frame->sp : frame->fp) + rule.frame_size;
    uint64_t return_address;
    if (!rule_saved_pc(rule) || sp <= frame->sp ||
        !window_read(stack, sp + rule_saved_pc(rule), &return_address) ||
        (rule.saved_fp && !window_read(stack, sp + rule.saved_fp, &frame->fp)))
        return false;
    frame->sp = sp;
    frame->pc = arch_plain_return_address(return_address) - 1;
    return true;
}

/* Adds to the frames that `stack` has. `registers` must know at least the stack pointer and the
 * pc. */
enum walk_end walk_stack(struct walker *walker, const struct registers *registers,
                         struct stack *stack);
