/* Runs in the signal handler: calls the walker, and the module list's catch-up. */
#include "sampler/core/own_stack.h"

#include "sampler/loader/modules.h"

enum { STACK_PAGES_PROVEN_AT_ONCE = 256 };

/* Reads of the proven stack need no system call. A thread on a coroutine's stack must not make us
 * probe, and so grow, its own: only a walk that was not cut extends the proof. */
static void prove_stack_down_to(struct thread *thread, uintptr_t sp)
{
    for (int left = STACK_PAGES_PROVEN_AT_ONCE; left && thread->stack_low > sp; left--) {
        uintptr_t page = (thread->stack_low - 1) / SMALLEST_PAGE * SMALLEST_PAGE;
        if (!own_page_is_readable(page))
            return;
        thread->stack_low = page;
    }
}

static enum walk_end walk_part(struct thread *thread, const struct thread *owner,
                               const struct registers *registers, const struct region_part *part)
{
    struct walker *walker = &thread->walker;
    unsigned depth = thread->stack.depth;
    walker->memory.stack = thread_stack_window(owner, registers->value[REGISTER_SP]);
    walker->stop_at = (uintptr_t)part;
    enum walk_end end = walk_stack(walker, registers, &thread->stack);
    if (end != WALK_UNKNOWN_MODULE || !modules_catch_up())
        return end;
    thread->stack.depth = depth;
    return walk_stack(walker, registers, &thread->stack);
}

void own_stack_walk(struct thread *thread, const struct registers *registers)
{
    const struct region_part *part = thread->region_part;
    thread->stack.depth = 0;
    enum walk_end end = walk_part(thread, thread, registers, part);
    if (end == WALK_COMPLETE || end == WALK_STOPPED)
        prove_stack_down_to(thread, registers->value[REGISTER_SP]);
    while (end == WALK_STOPPED && part->region) {
        const struct parallel_region *region = part->region;
        struct registers opener = registers_of_frame(&region->opener);
        part = region->outer;
        end = walk_part(thread, region->opening_thread, &opener, part);
    }
    if (end == WALK_STOPPED)
        stack_add_path(process.shm, &thread->stack, part->origin_node);
}
