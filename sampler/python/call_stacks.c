#include "sampler/python/call_stacks.h"

#include "sampler/core/own_stack.h"
#include "sampler/python/interpreter.h"
#include "sampler/signals/signal_view.h"
#include "shm/calls.h"
#include "unwind/python/frame_keys.h"

struct node_request {
    const struct frame *caller;
    uint32_t node;
};

/* 0 if the thread has no Python frames that can be read. */
static uint64_t hash_of_chain(struct thread *thread)
{
    struct python_reader reader;
    struct python_chain chain;
    uint64_t hash = 0;
    if (!python_own_chain(thread, &reader, &chain))
        return 0;
    for (unsigned depth = 0; depth < MAX_STACK_DEPTH;) {
        struct python_step step = python_chain_next(&chain);
        if (step.kind == STEP_TORN)
            return 0;
        if (step.kind == STEP_END_OF_CHAIN)
            break;
        depth += step.kind == STEP_FRAME;
        hash = python_hash_with(hash, step.kind == STEP_FRAME ? python_frame_hash(&reader, &step)
                                                              : step.anchor);
    }
    return hash;
}

static void walk_on_own_stack(void *thread_pointer, void *request_pointer)
{
    struct thread *thread = thread_pointer;
    struct node_request *request = request_pointer;
    struct registers registers = registers_of_frame(request->caller);
    own_stack_walk(thread, &registers);
    request->node = calls_node_of(process.shm, process.calls, &thread->stack, &thread->path);
}

static uint32_t find_by_walking(struct thread *thread, const struct frame *caller)
{
    struct node_request request = {caller, 0};
    uint64_t mask = mask_change(SIG_SETMASK, UINT64_MAX);
    thread_call_on_own_stack(thread, walk_on_own_stack, thread, &request);
    mask_change(SIG_SETMASK, mask);
    return request.node;
}

uint32_t python_node_of_call(struct thread *thread, struct python_calls *calls,
                             const struct frame *caller, uint32_t native_node)
{
    uint64_t hash = hash_of_chain(thread);
    if (!hash)
        return native_node;
    if (!calls)
        return find_by_walking(thread, caller);
    hash = python_hash_with(hash, native_node);
    __auto_type known = &calls->known[hash % KNOWN_PYTHON_CALLS];
    if (known->hash != hash) {
        known->node = find_by_walking(thread, caller);
        known->hash = hash;
    }
    return known->node;
}
