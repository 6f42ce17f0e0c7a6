/* Wrappers for the making of OpenMP tasks, in libgomp and libomp. They are always on: a thread that
 * runs a task notes its origin, so that a sample can hang its stack under the code that made it. */
#include "sampler/calls/task_entries.h"
#include "sampler/calls/task_origins.h"
#include "sampler/calls/wrappers.h"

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
    atomic_signal_fence(memory_order_seq_cst);
    thread->region_part = &part;
    long result = body(first, second);
    thread->region_part = outer;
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

#define GOMP_TASK_CALLS(X) X(GOMP_task) X(GOMP_taskloop) X(GOMP_taskloop_ull)

/* They have up to eleven arguments. A tail call would write the last ones back into the caller's
 * frame, where a call with fewer has variables that other threads may be changing. */
#define DEFINE_GOMP_TASK(name)                                                                   \
    static void (*original_##name)(const void *, SIX_WORDS, long, long, long, long);             \
    static void wrap_##name(void *body, SIX_WORDS, long a6, long a7, long a8, long a9)           \
    {                                                                                            \
        original_##name(entry_for(body, &(struct frame)ARCH_CALLER_FRAME()), a0, a1, a2, a3, a4, \
                        a5, a6, a7, a8, a9);                                                     \
        __asm__ volatile("");                                                                    \
    }
GOMP_TASK_CALLS(DEFINE_GOMP_TASK)

static void *(*original_task_alloc)(long, long, long, long, long, const void *);

static void *wrap_task_alloc(long a0, long a1, long a2, long a3, long a4, void *body)
{
    return original_task_alloc(a0, a1, a2, a3, a4,
                               entry_for(body, &(struct frame)ARCH_CALLER_FRAME()));
}

#define GOMP_ROW(name) {#name, (void *)wrap_##name, (void **)&original_##name, CALLS_OMP, true},
const struct wrapper openmp_task_wrappers[] = {{"__kmpc_omp_task_alloc", (void *)wrap_task_alloc,
                                                (void **)&original_task_alloc, CALLS_OMP, true},
                                               GOMP_TASK_CALLS(GOMP_ROW){0}};
