/* Wrappers that only time a wait: for -g pthread, and for waits inside OpenMP regions. */
#include "sampler/calls/wrappers.h"

/* __kmpc_reduce has a seventh argument. */
static long (*originals[CALL_COUNT])(long, long, long, long, long, long, long);

CALLS_ORIGINALS_OF(WAIT) static long pass_on_wait(enum call_id id, SIX_WORDS)
{
    long result = originals[id](a0, a1, a2, a3, a4, a5, 0);
    KEEP_FRAME();
    return result;
}

static long time_wait(enum call_id id, bool in_openmp, const struct frame *caller, SIX_WORDS,
                      long a6)
{
    enum { UNWANTED = INSIDE_ANY_MPI | INSIDE(WAIT) };
    struct thread *thread = counting_thread();
    struct call_path path = thread ? call_path_of(thread, caller, UNWANTED) : (struct call_path){0};
    if (!thread || path.inside & UNWANTED)
        return originals[id](a0, a1, a2, a3, a4, a5, a6);
    struct shm_call *entry = call_count(thread, &path, id, 0);
    /* Tasks can run inside an OpenMP wait, and their calls are the program's. */
    thread->open_calls[FAMILY_WAIT] = in_openmp ? 0 : caller->sp;
    int64_t start = call_begin(thread, id, false);
    long result = in_openmp ? originals[id](a0, a1, a2, a3, a4, a5, a6)
                            : pass_on_wait(id, a0, a1, a2, a3, a4, a5);
    int64_t waited = call_end(thread, id, false, start);
    thread->open_calls[FAMILY_WAIT] = 0;
    thread->openmp_wait_ns += in_openmp ? waited : 0;
    call_add_result(entry, waited, 0);
    return result;
}

#define DEFINE_WAIT(name)                                                                        \
    static long wrap_##name(SIX_WORDS)                                                           \
    {                                                                                            \
        return time_wait(CALL_##name, false, &(struct frame)ARCH_CALLER_FRAME(), a0, a1, a2, a3, \
                         a4, a5, 0);                                                             \
    }
#define DEFINE_OMP_WAIT(name)                                                                   \
    static long wrap_##name(SIX_WORDS, long a6)                                                 \
    {                                                                                           \
        return time_wait(CALL_##name, true, &(struct frame)ARCH_CALLER_FRAME(), a0, a1, a2, a3, \
                         a4, a5, a6);                                                           \
    }
WAIT_CALLS(DEFINE_WAIT)
OMP_WAIT_CALLS(DEFINE_OMP_WAIT)

#define WAIT_ROW(name) \
    {#name, (void *)wrap_##name, (void **)&originals[CALL_##name], CALLS_PTHREAD, false},
#define OMP_WAIT_ROW(name) \
    {#name, (void *)wrap_##name, (void **)&originals[CALL_##name], CALLS_OMP, false},
const struct wrapper wait_wrappers[] = {WAIT_CALLS(WAIT_ROW) OMP_WAIT_CALLS(OMP_WAIT_ROW){0}};
