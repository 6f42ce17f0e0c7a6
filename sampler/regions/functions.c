/* Functions built with -finstrument-functions call these two, which libc defines as doing nothing.
 */
#include "sampler/regions/adapters.h"
#include "sampler/regions/regions.h"

static void (*original_enter)(void *, void *), (*original_exit)(void *, void *);

static struct region_mark mark_of(const void *function)
{
    return (struct region_mark){
        .api = API_COMPILER, .kind = REGION_FUNCTION, .number = (uintptr_t)function};
}

static void wrap_enter(void *function, void *caller)
{
    struct region_mark mark = mark_of(function);
    region_begin(&mark);
    original_enter(function, caller);
}

static void wrap_exit(void *function, void *caller)
{
    struct region_mark mark = mark_of(function);
    original_exit(function, caller);
    region_end(&mark);
}

const struct wrapper function_wrappers[] = {
    {"__cyg_profile_func_enter", (void *)wrap_enter, (void **)&original_enter, WANTED_FUNCTIONS,
     false},
    {"__cyg_profile_func_exit", (void *)wrap_exit, (void **)&original_exit, WANTED_FUNCTIONS,
     false},
    {0},
};
