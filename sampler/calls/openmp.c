/* Wrappers for the opening of OpenMP parallel regions, in libgomp and libomp. They are always on:
 * each thread notes which region it works in, so that a sample can hang its stack under the code
 * that opened the region. With -g omp they also time it. */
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
    opened->region.openers_descriptor = thread ? thread->descriptor : 0;
    opened->region.outer = thread ? thread->region_part : NULL;
    opened->region.serial = thread ? ++thread->opened_regions : 0;
    opened->annotated_path = thread ? thread_region(thread) : 0;
    if (!thread || !process.calls)
        return;
    opened->path = call_path_of(thread, &opened->region.opener, 0);
    opened->region.opener_node = opened->path.node;
    opened->region.opener_site = opened->path.site;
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

static void wrap_gomp_parallel(const struct wrapped_call *call)
{
    const long *a = call->registers;
    struct opened_region opened = {
        .region.opener = call->caller, .body = (void (*)(void))a[0], .arguments = (void **)a[1]};
    open_region(&opened);
    ((void (*)(void *, void *, SIX_WORDS))call->binding->original)(
        (void *)run_gomp_part, &opened, a[2], a[3], a[4], a[5], call_argument(call, 6),
        call_argument(call, 7));
    close_region(&opened);
}

static void run_kmp_part(int *global_id, int *local_id, const struct opened_region *opened)
{
    struct running_part running;
    begin_part(&running, opened);
    arch_call_with_words(global_id, local_id, opened->arguments, opened->argument_count,
                         opened->body);
    end_part(&running, opened);
}

/* It takes a location, a count, the region's function and that many arguments. */
static void wrap_fork_call(const struct wrapped_call *call)
{
    const long *a = call->registers;
    int count = (int)a[1];
    void *arguments[MAX(count, REGISTER_ARGUMENTS)];
    for (int i = 0; i < MAX(count, REGISTER_ARGUMENTS); i++)
        arguments[i] = i < count ? (void *)call_argument(call, 3 + i) : NULL;
    struct opened_region opened = {.region.opener = call->caller,
                                   .body = (void (*)(void))a[2],
                                   .arguments = arguments,
                                   .argument_count = count};
    open_region(&opened);
    ((void (*)(long, int, void *, ...))call->binding->original)(a[0], 1, (void *)run_kmp_part,
                                                                &opened);
    close_region(&opened);
}

enum { LIBGOMP, LIBOMP };

static long wrap(struct wrapped_call *call)
{
    (call->binding->function->variant == LIBOMP ? wrap_fork_call : wrap_gomp_parallel)(call);
    return 0;
}

#define GOMP_ROW(name) {#name, .variant = LIBGOMP, .is_always_on = true},
static const struct wrapped_function functions[] = {
    {"__kmpc_fork_call", .variant = LIBOMP, .is_always_on = true},
    GOMP_PARALLEL_CALLS(GOMP_ROW){0}};

const struct wrapper_family openmp_family = {functions, wrap, CALLS_OMP, NULL};
