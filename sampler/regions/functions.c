/* Regions for functions that were built with -finstrument-functions. Such a function calls one hook
 * as it starts and another as it returns. One that is left by longjmp, or by an exception in
 * clang's code, calls no second hook: its region ends once its frame is known to be gone. */
#include <setjmp.h>

#include "sampler/core/own_stack.h"
#include "sampler/regions/adapters.h"
#include "sampler/regions/regions.h"
#include "sampler/signals/signal_view.h"

static void (*original_enter)(void *, void *), (*original_exit)(void *, void *);

static void learn_rules(void *thread, void *frame)
{
    struct registers registers = registers_of_frame(frame);
    own_stack_walk_native(thread, &registers);
}

/* The stack pointer of the frame's caller, or 0 if no rule gives it. */
static uintptr_t top_of_frame(struct thread *thread, struct frame *frame)
{
    struct rule rule;
    if (!rule_cache_get(&process.cache, frame->pc, &rule)) {
        uint64_t mask = mask_change(SIG_SETMASK, UINT64_MAX);
        thread_call_on_own_stack(thread, learn_rules, thread, frame);
        mask_change(SIG_SETMASK, mask);
        if (!rule_cache_get(&process.cache, frame->pc, &rule))
            return 0;
    }
    return rule.kind == RULE_FROM_SP   ? frame->sp + rule.frame_size
           : rule.kind == RULE_FROM_FP ? frame->fp + rule.frame_size
                                       : 0;
}

static void wrap_enter(void *function, void *return_address)
{
    struct frame frame = ARCH_CALLER_FRAME();
    struct thread *thread = counting_thread();
    struct activation activation = {.frame_top = thread ? top_of_frame(thread, &frame) : 0,
                                    .return_address = (uintptr_t)return_address,
                                    .hook_call = frame.pc};
    region_begin_function(function, &activation);
    original_enter(function, return_address);
}

static void wrap_exit(void *function, void *return_address)
{
    original_exit(function, return_address);
    region_end(&(struct region_mark){
        .api = API_COMPILER, .kind = REGION_FUNCTION, .number = (uintptr_t)function});
}

static void *(*original_begin_catch)(void *);

static void *wrap_begin_catch(void *exception)
{
    const struct frame catcher = ARCH_CALLER_FRAME();
    regions_leave_frames_below(catcher.sp);
    return original_begin_catch(exception);
}

/* glibc scrambles the saved stack pointer with a secret. Saving a known one reveals it. */
static __attribute__((noinline)) uintptr_t stack_pointer_in(const struct __jmp_buf_tag *target)
{
    jmp_buf known;
    if (_setjmp(known))
        return 0;
    return arch_saved_sp(target->__jmpbuf) ^ arch_saved_sp(known->__jmpbuf) ^ arch_own_sp();
}

#define JUMPS(X) X(longjmp) X(_longjmp) X(siglongjmp) X(__longjmp_chk)

#define DEFINE_JUMP(name)                                     \
    static void (*original_##name)(jmp_buf, int);             \
    static void wrap_##name(jmp_buf target, int value)        \
    {                                                         \
        regions_leave_frames_below(stack_pointer_in(target)); \
        original_##name(target, value);                       \
    }
JUMPS(DEFINE_JUMP)

#define ROW(symbol, name) \
    {symbol, (void *)wrap_##name, (void **)&original_##name, WANTED_FUNCTIONS, false},
#define JUMP_ROW(name) ROW(#name, name)

/* clang-format off */
const struct wrapper function_wrappers[] = {
    ROW("__cyg_profile_func_enter", enter)
    ROW("__cyg_profile_func_exit", exit)
    ROW("__cxa_begin_catch", begin_catch)
    JUMPS(JUMP_ROW)
    {0}};
/* clang-format on */
