/* A hook for each row of wait_table.h. */
#include "base/system_calls.h"
#include "sampler/core/thread.h"
#include "sampler/hooks/hooks.h"
#include "sampler/hooks/waits.h"

#define WAIT_ROW(name, ...) {__VA_ARGS__},
static const struct wait waits[WAIT_COUNT] = {SHARED_WAITS(WAIT_ROW) FUNCTION_WAITS(WAIT_ROW)};
static wait_function *originals[WAIT_COUNT];

struct waiting_call wait_call_of(enum wait_id id, long first, long second, long third, long fourth)
{
    return (struct waiting_call){
        .wait = &waits[id], .function = originals[id], .words = {first, second, third, fourth}};
}

const struct wait *wait_of_system_call(long number)
{
#define WAIT_CASE(name, ...)                                        \
    case SYS_##name: {                                              \
        static const struct wait wait = {__VA_ARGS__};              \
        return samples_can_interrupt() || wait.mask ? &wait : NULL; \
    }
    switch (number) {
        SHARED_WAITS(WAIT_CASE)
        SYSTEM_CALL_WAITS(WAIT_CASE)
    default:
        return NULL;
    }
}

long wait_undisturbed(struct waiting_call *call)
{
    long result = wait_through_samples(call);
    return call->may_be_cut && call->wait->transfer && result > 0 ? transfer_finish(call, result)
                                                                  : result;
}

static long wait_in(long a0, long a1, long a2, long a3, long a4, long a5, enum wait_id id)
{
    return wait_undisturbed(&(struct waiting_call){
        .wait = &waits[id], .function = originals[id], .words = {a0, a1, a2, a3, a4, a5}});
}

#define DEFINE_WAIT(name, ...)                                                            \
    static long hook_waiting_##name(long a0, long a1, long a2, long a3, long a4, long a5) \
    {                                                                                     \
        return wait_in(a0, a1, a2, a3, a4, a5, WAIT_##name);                              \
    }
SHARED_WAITS(DEFINE_WAIT)
FUNCTION_WAITS(DEFINE_WAIT)

#define HOOK_ROW(name, ...) \
    {#name, (void *)hook_waiting_##name, (void **)&originals[WAIT_##name], false},
const struct hook wait_hooks[] = {SHARED_WAITS(HOOK_ROW) FUNCTION_WAITS(HOOK_ROW){0}};

bool wait_hook_is_needed(const struct hook *hook)
{
    return samples_can_interrupt() || waits[hook - wait_hooks].mask;
}
