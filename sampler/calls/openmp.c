/* Wrappers for the opening of OpenMP parallel regions, in libgomp and libomp. They are always on:
 * each thread notes which region it works in, so that a sample can hang its stack under the code
 * that opened the region. With -g omp they also time it. */
#include <stdarg.h>

#include "base/table.h"
#include "sampler/calls/wrappers.h"

/* The two thread ids come before the region's own arguments. */
enum { REGISTER_ARGUMENTS = ARGUMENT_REGISTERS - 2 };

struct opened_region {
    struct parallel_region region;
    uint32_t annotated_path;
    struct call_path path;
    bool is_timed;
    int64_t start_ns;
    void (*body)(void);
    void **arguments;
    int argument_count;
};

struct running_part {
    struct region_part part;
    struct thread *thread;
    const struct region_part *outer;
    int64_t start_ns; /* less the thread's waits so far */
};

static void open_region(struct opened_region *opened)
{
    struct thread *thread = counting_thread();
    opened->region.opening_thread = thread;
    opened->region.outer = thread ? thread->region_part : NULL;
    opened->region.serial = thread ? ++thread->opened_regions : 0;
    opened->annotated_path = thread ? thread_region(thread) : 0;
    if (!thread || !process.calls)
        return;
    opened->path = call_path_of(thread, &opened->region.opener, 0);
    opened->region.opener_node = opened->path.node;
    opened->is_timed = group_is_on(CALLS_OMP);
    opened->start_ns = opened->is_timed ? clock_ns(CLOCK_MONOTONIC) : 0;
}

static void close_region(const struct opened_region *opened)
{
    if (opened->is_timed && counting_thread())
        call_add_result(call_count(this_thread, &opened->path, CALL_PARALLEL_REGION, 0),
                        clock_ns(CLOCK_MONOTONIC) - opened->start_ns, 0);
}

static void begin_part(struct running_part *running, const struct opened_region *opened)
{
    struct thread *thread = opened->region.opening_thread ? counting_thread() : NULL;
    *running = (struct running_part){
        .part = {.region = &opened->region, .annotated_path = opened->annotated_path},
        .thread = thread};
    if (!thread)
        return;
    running->outer = thread->region_part;
    atomic_signal_fence(memory_order_seq_cst);
    thread->region_part = &running->part;
    if (opened->is_timed)
        running->start_ns = clock_ns(CLOCK_MONOTONIC) - thread->openmp_wait_ns;
}

static void end_part(const struct running_part *running, const struct opened_region *opened)
{
    struct thread *thread = running->thread;
    if (!thread)
        return;
    thread->region_part = running->outer;
    if (opened->is_timed && thread->slot)
        call_add_result(
            call_count(thread, &opened->path, CALL_PARALLEL_WORK, 0),
            MAX(clock_ns(CLOCK_MONOTONIC) - thread->openmp_wait_ns - running->start_ns, 0), 0);
}

static void run_gomp_part(const struct opened_region *opened)
{
    struct running_part running;
    begin_part(&running, opened);
    ((void (*)(void **))opened->body)(opened->arguments);
    end_part(&running, opened);
}

#define DEFINE_GOMP_PARALLEL(name)                                                      \
    static void (*original_##name)(void *, void *, long, long, long, long, long, long); \
    static void wrap_##name(void (*body)(void), void *data, SIX_WORDS)                  \
    {                                                                                   \
        struct opened_region opened = {                                                 \
            .region.opener = ARCH_CALLER_FRAME(), .body = body, .arguments = data};     \
        open_region(&opened);                                                           \
        original_##name((void *)run_gomp_part, &opened, a0, a1, a2, a3, a4, a5);        \
        close_region(&opened);                                                          \
    }
GOMP_PARALLEL_CALLS(DEFINE_GOMP_PARALLEL)

static void run_kmp_part(int *global_id, int *local_id, const struct opened_region *opened)
{
    struct running_part running;
    begin_part(&running, opened);
    arch_call_with_words(global_id, local_id, opened->arguments, opened->argument_count,
                         opened->body);
    end_part(&running, opened);
}

static void (*original_fork_call)(void *, int, void *, ...);

static void wrap_fork_call(void *location, int count, void (*body)(void), ...)
{
    void *arguments[MAX(count, REGISTER_ARGUMENTS)];
    va_list given;
    va_start(given, body);
    for (int i = 0; i < MAX(count, REGISTER_ARGUMENTS); i++)
        arguments[i] = i < count ? va_arg(given, void *) : NULL;
    va_end(given);
    struct opened_region opened = {.region.opener = ARCH_CALLER_FRAME(),
                                   .body = body,
                                   .arguments = arguments,
                                   .argument_count = count};
    open_region(&opened);
    original_fork_call(location, 1, (void *)run_kmp_part, &opened);
    close_region(&opened);
}

#define GOMP_ROW(name) {#name, (void *)wrap_##name, (void **)&original_##name, CALLS_OMP, true},
const struct wrapper openmp_wrappers[] = {
    {"__kmpc_fork_call", (void *)wrap_fork_call, (void **)&original_fork_call, CALLS_OMP, true},
    GOMP_PARALLEL_CALLS(GOMP_ROW){0}};
