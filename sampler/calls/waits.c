/* Wrappers that only time a wait: for -g pthread, and for waits inside OpenMP regions. */
#include "sampler/calls/wrappers.h"

enum { UNWANTED = INSIDE_ANY_MPI | INSIDE(WAIT) };

CALLS_ORIGINALS_OF(WAIT) static long pass_on_wait(const struct wrapped_call *call)
{
    long result = call_with_six_words(call->binding->original, call->registers);
    KEEP_FRAME();
    return result;
}

/* Tasks can run inside an OpenMP wait, and their calls are the program's. __kmpc_reduce has a
 * seventh argument. */
static long pass_on_openmp_wait(const struct wrapped_call *call)
{
    const long *a = call->registers;
    return ((long (*)(SIX_WORDS, long))call->binding->original)(a[0], a[1], a[2], a[3], a[4], a[5],
                                                                call_argument(call, 6));
}

static long time_wait(const struct wrapped_call *call, bool in_openmp)
{
    long (*pass_on)(const struct wrapped_call *) = in_openmp ? pass_on_openmp_wait : pass_on_wait;
    struct thread *thread = counting_thread();
    if (!thread)
        return pass_on(call);
    struct call_path path = call_path_of(thread, &call->caller, UNWANTED);
    if (path.inside & UNWANTED)
        return pass_on(call);
    enum call_id id = call->binding->function->id;
    struct shm_call *entry = call_count(thread, &path, id, 0);
    thread->open_calls[FAMILY_WAIT] = in_openmp ? 0 : call->caller.sp;
    int64_t start = call_begin(thread, id, false), tasks_before = thread->openmp_task_ns;
    long result = pass_on(call);
    /* The tasks that it ran meanwhile were work. */
    int64_t waited = call_end(thread, id, false, start + thread->openmp_task_ns - tasks_before);
    thread->open_calls[FAMILY_WAIT] = 0;
    thread->openmp_wait_ns += in_openmp ? waited : 0;
    call_add_result(entry, waited, 0);
    return result;
}

static long wrap_wait(struct wrapped_call *call)
{
    return time_wait(call, false);
}

static long wrap_openmp_wait(struct wrapped_call *call)
{
    return time_wait(call, true);
}

static bool is_what_programs_get(struct binding *binding, const struct definer *definer)
{
    return binding->is_glibcs || definer->precedes_libc;
}

#define ROW(name) {.symbol = #name, .id = CALL_##name},
static const struct wrapped_function waits[] = {WAIT_CALLS(ROW){0}};
static const struct wrapped_function openmp_waits[] = {OMP_WAIT_CALLS(ROW){0}};

const struct wrapper_family wait_family = {waits, wrap_wait, CALLS_PTHREAD, is_what_programs_get};
const struct wrapper_family openmp_wait_family = {openmp_waits, wrap_openmp_wait, CALLS_OMP, NULL};
