/* Wrappers for the making of OpenMP tasks, in libgomp and libomp. They are always on: a thread that
 * runs a task notes its origin, so that a sample can hang its stack under the code that made it.
 * With -g omp, a task that runs inside a wait counts as work. */
#include "base/table.h"
#include "sampler/calls/task_entries.h"
#include "sampler/calls/task_origins.h"
#include "sampler/calls/wrappers.h"

/* A thread's clocks as a task begins. */
struct task_start {
    int64_t ns;
    int64_t wait_ns;
    int64_t task_ns;
};

static void count_task_time(struct thread *thread, const struct task_origin *origin,
                            const struct task_start *start)
{
    int64_t took = clock_ns(CLOCK_MONOTONIC) - start->ns;
    thread->openmp_task_ns = start->task_ns + took;
    /* In the barrier that closes a region, the thread's part has already been timed. */
    const struct region_part *outer = thread->region_part;
    if (!outer || region_path_of(outer).node != origin->region.node)
        call_add_result(call_count(thread, &origin->region, CALL_PARALLEL_WORK, 0),
                        MAX(took - (thread->openmp_wait_ns - start->wait_ns), 0), 0);
}

long openmp_run_task(void *first, void *second, unsigned entry)
{
    const struct task_origin *origin = task_origin(entry);
    long (*body)(void *, void *) = (long (*)(void *, void *))origin->body;
    struct thread *thread = counting_thread();
    if (!thread)
        return body(first, second);
    const struct region_part *outer = thread->region_part;
    struct region_part part = {
        .origin = origin, .origin_node = origin->node, .annotated_path = origin->annotated_path};
    bool is_timed = group_is_on(CALLS_OMP);
    struct task_start start = {is_timed ? clock_ns(CLOCK_MONOTONIC) : 0, thread->openmp_wait_ns,
                               thread->openmp_task_ns};
    atomic_signal_fence(memory_order_seq_cst);
    thread->region_part = &part;
    long result = body(first, second);
    thread->region_part = outer;
    if (is_timed && counting_thread())
        count_task_time(thread, origin, &start);
    return result;
}

/* Outside parallel regions a task runs at once, on its maker's stack. */
static const void *entry_for(void *body, const struct frame *caller)
{
    struct thread *thread = counting_thread();
    int number =
        thread && thread->region_part ? task_origin_number(thread, caller, body) : NO_TASK_ORIGIN;
    return number == NO_TASK_ORIGIN ? body : arch_task_entries[number];
}

/* They have up to eleven arguments. The variant is the position of the task's function. */
static long wrap(struct wrapped_call *call)
{
    long *a = call->registers, *body = &a[call->binding->function->variant];
    *body = (long)entry_for((void *)*body, &call->caller);
    return ((long (*)(SIX_WORDS, long, long, long, long, long))call->binding->original)(
        a[0], a[1], a[2], a[3], a[4], a[5], call_argument(call, 6), call_argument(call, 7),
        call_argument(call, 8), call_argument(call, 9), call_argument(call, 10));
}

static const struct wrapped_function functions[] = {
    {"GOMP_task", .is_always_on = true},
    {"GOMP_taskloop", .is_always_on = true},
    {"GOMP_taskloop_ull", .is_always_on = true},
    {"__kmpc_omp_task_alloc", .variant = 5, .is_always_on = true},
    {0},
};

const struct wrapper_family openmp_task_family = {functions, wrap, CALLS_OMP, NULL};
