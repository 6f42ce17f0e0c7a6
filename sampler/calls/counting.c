/* What all wrappers share. */
#include "base/table.h"
#include "sampler/calls/wrappers.h"
#include "sampler/core/own_stack.h"
#include "sampler/core/timeline.h"
#include "sampler/regions/regions.h"
#include "sampler/signals/signal_view.h"

static bool is_runtime_module(uint32_t module)
{
    for (uint32_t i = 0; i < process.map.count; i++)
        if (process.map.ranges[i].module == module)
            return process.map.ranges[i].is_runtime;
    return true;
}

/* A whole walk also teaches the cache all that the quick one lacked. */
static void walk_for_site(void *caller, void *result)
{
    struct thread *thread = this_thread;
    struct registers registers = registers_of_frame(caller);
    own_stack_walk(thread, &registers);
    const struct stack *stack = &thread->stack;
    unsigned depth = 0;
    while (depth < stack->depth && is_runtime_module(frame_module(stack->frames[depth])))
        depth++;
    *(uint64_t *)result = stack->frames[depth < stack->depth ? depth : 0];
}

uint64_t call_site(struct thread *thread, const struct frame *caller)
{
    struct window stack = thread_stack_window(thread, caller->sp);
    uint64_t site = walk_to_call_site(&thread->walker, &stack, *caller);
    if (site)
        return site;
    struct frame start = *caller;
    uint64_t mask = mask_change(SIG_SETMASK, UINT64_MAX);
    thread_call_on_own_stack(thread, walk_for_site, &start, &site);
    mask_change(SIG_SETMASK, mask);
    return site;
}

struct shm_call *call_count(const struct thread *thread, uint64_t site, enum call_id id,
                            uint32_t detail, int64_t ns, uint64_t bytes)
{
    if (!thread_is_recording(thread))
        return NULL;
    const struct shm_thread *slot = thread->slot;
    bool is_pooled = slot->id > MAX_UNPOOLED_THREAD_ID && slot->tid != slot->pid;
    struct shm_call *entry =
        calls_find(process.shm, site, call_what(id, detail, is_pooled ? THREAD_ID_POOL : slot->id));
    atomic_fetch_add_explicit(&entry->calls, 1, memory_order_relaxed);
    if (ns)
        atomic_fetch_add_explicit(&entry->ns, ns, memory_order_relaxed);
    if (bytes)
        atomic_fetch_add_explicit(&entry->bytes, bytes, memory_order_relaxed);
    return entry;
}

int64_t call_begin(struct thread *thread, enum call_id id, bool is_sync)
{
    if (sampler_is_withdrawn())
        return 0;
    int64_t now = clock_ns(CLOCK_MONOTONIC);
    if (timeline_wants_details() && thread && thread_is_recording(thread))
        timeline_add(thread, &(struct shm_event){now, call_code(id, is_sync), TRACE_CALL_BEGIN}, 1);
    return now;
}

int64_t call_end(struct thread *thread, enum call_id id, bool is_sync, int64_t start_ns)
{
    if (sampler_is_withdrawn())
        return 0;
    int64_t now = clock_ns(CLOCK_MONOTONIC);
    if (!thread || !thread->slot)
        return now - start_ns;
    /* A call that began while recording was on ends on the timeline too. */
    bool is_on = thread_is_recording(thread);
    if (timeline_wants_details() && (is_on || thread->slot->switched_ns > start_ns))
        timeline_add(thread, &(struct shm_event){now, call_code(id, is_sync), TRACE_CALL_END}, 1);
    int64_t took = MAX(now - MAX(start_ns, thread->slot->switched_ns), 0);
    if (is_on)
        region_count_call(thread, call_code(id, is_sync), took);
    return took;
}
