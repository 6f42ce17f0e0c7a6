/* TAU's and PerfFlowAspect's calls, which go on to their own runtimes. */
#include "sampler/regions/foreign_calls.h"

#include "base/table.h"
#include "sampler/api/fortran_text.h"
#include "sampler/regions/adapters.h"
#include "sampler/regions/regions.h"

enum meaning {
    TAU_START,
    TAU_FORTRAN_START,
    PERFFLOW_BEFORE,
    SWITCH_ON,
    /* These take effect after the runtime's own work. */
    TAU_STOP,
    TAU_FORTRAN_STOP,
    PERFFLOW_AFTER,
    SWITCH_OFF,
};

enum { PERFFLOW_FUNCTION = 2, PERFFLOW_POINTCUT = 5 };

static void act(enum meaning meaning, const long *arguments)
{
    if (meaning == SWITCH_ON || meaning == SWITCH_OFF) {
        recording_request(meaning == SWITCH_ON ? RECORDING_ON : RECORDING_OFF, true);
        return;
    }
    bool is_perfflow = meaning == PERFFLOW_BEFORE || meaning == PERFFLOW_AFTER;
    bool is_fortran = meaning == TAU_FORTRAN_START || meaning == TAU_FORTRAN_STOP;
    const char *name = (const char *)arguments[is_perfflow ? PERFFLOW_FUNCTION : 0];
    const char *pointcut = is_perfflow ? (const char *)arguments[PERFFLOW_POINTCUT] : NULL;
    /* The other pointcuts give only one of the two calls. */
    if (!name || (pointcut && strncmp(pointcut, "around", strlen("around")) != 0))
        return;
    struct region_mark mark = {.api = is_perfflow ? API_PERFFLOW : API_TAU,
                               .name = name,
                               .length = is_fortran ? fortran_length(name, (int)arguments[1])
                                                    : strlen(name)};
    if (meaning < TAU_STOP)
        region_begin(&mark);
    else
        region_end(&mark);
}

static void wrap(enum meaning meaning, void (*original)(SIX_WORDS), const struct frame *caller,
                 const long *a)
{
    /* A runtime's Fortran binding may call its C function. */
    static THREAD_LOCAL uintptr_t outer_sp;
    if (call_is_nested(outer_sp, caller)) {
        original(a[0], a[1], a[2], a[3], a[4], a[5]);
        return;
    }
    if (meaning < TAU_STOP)
        act(meaning, a);
    outer_sp = caller->sp;
    original(a[0], a[1], a[2], a[3], a[4], a[5]);
    outer_sp = 0;
    if (meaning >= TAU_STOP)
        act(meaning, a);
}

#define DEFINE_WRAPPER(name, meaning)                       \
    static void (*original_##name)(SIX_WORDS);              \
    static void wrap_##name(SIX_WORDS)                      \
    {                                                       \
        const struct frame caller = ARCH_CALLER_FRAME();    \
        const long arguments[] = {a0, a1, a2, a3, a4, a5};  \
        wrap(meaning, original_##name, &caller, arguments); \
    }
FOREIGN_CALLS(DEFINE_WRAPPER)

#define ROW(name, ...) \
    {#name, (void *)wrap_##name, (void **)&original_##name, WANTED_REGIONS, false},
const struct wrapper foreign_wrappers[] = {FOREIGN_CALLS(ROW){0}};
