/* TAU's and PerfFlowAspect's calls, which go on to their own runtimes. */
#include "sampler/regions/foreign_calls.h"

#include "base/table.h"
#include "sampler/api/fortran_text.h"
#include "sampler/regions/adapters.h"
#include "sampler/regions/regions.h"
#include "sampler/regions/switches.h"
#include "shm/regions.h"

enum action { BEGIN, END, SWITCH_ON, SWITCH_OFF };

enum naming {
    NO_NAME,
    C_TEXT,
    FORTRAN_TEXT,
    FORTRAN_TEXT_AFTER_ITERATION,
    TIMER, /* TAU's own object, which knows its name */
    FORTRAN_TIMER,
    PERFFLOW_FUNCTION,
};

enum { PERFFLOW_FUNCTION_ARGUMENT = 2, PERFFLOW_POINTCUT_ARGUMENT = 5 };

static const char *(*name_of_timer)(const void *timer);

/* The other pointcuts give only one of the two calls. */
static const char *perfflow_name(const long *arguments)
{
    const char *pointcut = (const char *)arguments[PERFFLOW_POINTCUT_ARGUMENT];
    if (!pointcut || starts_with(pointcut, "around"))
        return (const char *)arguments[PERFFLOW_FUNCTION_ARGUMENT];
    atomic_fetch_or(&process.regions->troubles, REGIONS_ONE_SIDED_POINTCUT);
    return NULL;
}

static struct region_mark mark_of(enum naming naming, const long *arguments)
{
    struct region_mark mark = {.api = naming == PERFFLOW_FUNCTION ? API_PERFFLOW : API_TAU};
    const long *text = arguments + (naming == FORTRAN_TEXT_AFTER_ITERATION);
    const void *timer = (const void *)arguments[0];
    switch (naming) {
    case NO_NAME:
        break;
    case FORTRAN_TEXT:
    case FORTRAN_TEXT_AFTER_ITERATION:
        mark.name = (const char *)text[0];
        mark.length = mark.name ? fortran_length(mark.name, (int)text[1]) : 0;
        return mark;
    case C_TEXT:
        mark.name = (const char *)text[0];
        break;
    case TIMER:
    case FORTRAN_TIMER:
        timer = naming == FORTRAN_TIMER && timer ? *(const void *const *)timer : timer;
        mark.name = timer && name_of_timer ? name_of_timer(timer) : NULL;
        break;
    case PERFFLOW_FUNCTION:
        mark.name = perfflow_name(arguments);
    }
    mark.length = mark.name ? strlen(mark.name) : 0;
    return mark;
}

static void act(enum action action, enum naming naming, const long *arguments)
{
    if (action == SWITCH_ON || action == SWITCH_OFF) {
        recording_request(action == SWITCH_ON ? RECORDING_ON : RECORDING_OFF, true);
        return;
    }
    struct region_mark mark = mark_of(naming, arguments);
    if (action == BEGIN && mark.name)
        region_begin(&mark);
    else if (mark.name || naming == NO_NAME)
        region_end(&mark);
}

static bool range_holds(const struct code_range *range, const void *address)
{
    return (uintptr_t)address - range->start < range->end - range->start;
}

/* A runtime's functions call each other, and TAU starts timers of its own. After a tail call, the
 * caller is one of these wrappers. */
static bool is_runtimes_own_call(const void *original, uintptr_t caller)
{
    const struct code_range *range = code_map_find(&process.map, caller);
    return range && (range_holds(range, original) || range_holds(range, (void *)act));
}

/* The runtime's own work lies inside the region, and while recording is on. */
static void wrap(enum action action, enum naming naming, void (*original)(SIX_WORDS),
                 uintptr_t caller, const long *a)
{
    bool is_programs = !is_runtimes_own_call((void *)original, caller);
    bool acts_first = action == BEGIN || action == SWITCH_ON;
    if (is_programs && acts_first)
        act(action, naming, a);
    original(a[0], a[1], a[2], a[3], a[4], a[5]);
    if (is_programs && !acts_first)
        act(action, naming, a);
}

#define DEFINE_WRAPPER(name, action, naming)                         \
    static void (*original_##name)(SIX_WORDS);                       \
    static void wrap_##name(SIX_WORDS)                               \
    {                                                                \
        const struct frame caller = ARCH_CALLER_FRAME();             \
        const long arguments[] = {a0, a1, a2, a3, a4, a5};           \
        wrap(action, naming, original_##name, caller.pc, arguments); \
    }
FOREIGN_CALLS(DEFINE_WRAPPER)

#define ROW(name, ...) \
    {#name, (void *)wrap_##name, (void **)&original_##name, WANTED_REGIONS, false},
const struct wrapper foreign_wrappers[] = {
    {"Tau_profile_get_name", NULL, (void **)&name_of_timer, WANTED_REGIONS, false},
    FOREIGN_CALLS(ROW){0}};
