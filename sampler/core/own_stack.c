/* Runs in the signal handler: calls the walker, and the module list's catch-up. */
#include "sampler/core/own_stack.h"

#include "sampler/core/generated_code.h"
#include "sampler/loader/modules.h"
#include "sampler/python/code_deaths.h"
#include "unwind/python/interleave.h"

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

static enum walk_end walk_native_part(struct thread *thread, const struct thread *owner,
                                      const struct registers *registers,
                                      const struct region_part *part)
{
    struct walker *walker = &thread->walker;
    unsigned depth = thread->stack.depth;
    walker->memory.stack = thread_stack_window(owner, registers->value[REGISTER_SP]);
    walker->stop_at = (uintptr_t)part;
    enum walk_end end = walk_stack(walker, registers, &thread->stack);
    if ((end == WALK_UNKNOWN_MODULE || walker->met_generated_code) && modules_catch_up()) {
        thread->stack.depth = depth;
        end = walk_stack(walker, registers, &thread->stack);
    }
    if (walker->met_generated_code)
        generated_code_note_walk(thread);
    return end;
}

static enum walk_end walk_part(struct thread *thread, const struct thread *owner,
                               const struct registers *registers, const struct region_part *part)
{
    unsigned first = thread->stack.depth;
    enum walk_end end = walk_native_part(thread, owner, registers, part);
    if (!first && (end == WALK_COMPLETE || end == WALK_STOPPED))
        prove_stack_down_to(thread, registers->value[REGISTER_SP]);
    if (!thread->walker.stack_pointers)
        return end;
    uintptr_t owners_state = owner->python_state;
    struct python_walk python = {
        .shm = process.shm,
        .walker = &thread->walker,
        .interpreter = &process.python,
        .memo = &process.python_memo,
        .thread_id = owner->descriptor,
        .last_state = owner == thread ? &thread->python_state : &owners_state,
        .first_frame = first,
        .is_opener = first,
    };
    python_count_outcome(process.shm, python_interleave(&python, &end, &thread->stack));
    python_watch_code_deaths();
    return end;
}

static void walk(struct thread *thread, const struct registers *registers, bool with_python)
{
    const struct region_part *part = thread->region_part;
    thread->stack.depth = 0;
    thread->walker.stack_pointers = with_python ? thread->stack_pointers : NULL;
    enum walk_end end = walk_part(thread, thread, registers, part);
    while (end == WALK_STOPPED && part->region) {
        const struct parallel_region *region = part->region;
        struct registers opener = registers_of_frame(&region->opener);
        part = region->outer;
        end = walk_part(thread, region->opening_thread, &opener, part);
    }
    if (end == WALK_STOPPED)
        stack_add_path(process.shm, &thread->stack, part->origin_node);
}

void own_stack_walk(struct thread *thread, const struct registers *registers)
{
    walk(thread, registers, process.python.runtime);
}

void own_stack_walk_native(struct thread *thread, const struct registers *registers)
{
    walk(thread, registers, false);
}
