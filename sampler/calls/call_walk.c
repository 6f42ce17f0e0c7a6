#include "sampler/calls/call_walk.h"

#include "base/table.h"
#include "sampler/calls/call_families.h"
#include "sampler/calls/install.h"

enum {
    WORD = sizeof(uint64_t),
    LARGEST_PART_FRAME = 1024,
    /* A function that realigns its stack keeps its caller's stack pointer among these. */
    SAVED_BELOW_FP = 8 * WORD,
};

struct walk_state {
    struct call_walk *walk;
    struct window window;
    struct memory *memory; /* NULL if only the window may be read */
    struct frame frame;
    /* Most functions use the frame pointer's register for values that change from call to call. So
     * the word that it came from is listed only once a frame depends on it. */
    enum { FP_IS_FIRST, FP_IS_SAVED, FP_IS_LISTED } fp_source;
    uintptr_t fp_address;
    struct walker *walker; /* for generated code; NULL if the kernel may not be asked */
    enum arrival arrival;
};

static inline bool read_word(struct walk_state *state, uintptr_t address, uint64_t *value)
{
    return window_read(&state->window, address, value) ||
           (state->memory && memory_copy(state->memory, address, value, WORD));
}

static inline void list_word(struct call_walk *walk, uintptr_t address, uint64_t value)
{
    walk->words[walk->word_count++] = (struct stack_word){(const uint64_t *)address, value};
}

static inline void depend_on_fp(struct walk_state *state)
{
    if (state->fp_source == FP_IS_FIRST)
        state->walk->uses_first_fp = true;
    else if (state->fp_source == FP_IS_SAVED)
        list_word(state->walk, state->fp_address, state->frame.fp);
    state->fp_source = FP_IS_LISTED;
}

static inline bool leave_plain_frame(struct walk_state *state, struct rule rule)
{
    struct frame *frame = &state->frame;
    if (rule.kind == RULE_FROM_FP)
        depend_on_fp(state);
    uintptr_t sp = (rule.kind == RULE_FROM_SP ? frame->sp : frame->fp) + rule.frame_size;
    uint64_t return_address;
    if (!rule_saved_pc(rule) || sp <= frame->sp ||
        !read_word(state, sp + rule_saved_pc(rule), &return_address) ||
        (rule.saved_fp && !read_word(state, sp + rule.saved_fp, &frame->fp)))
        return false;
    list_word(state->walk, sp + rule_saved_pc(rule), return_address);
    if (rule.saved_fp) {
        state->fp_source = FP_IS_SAVED;
        state->fp_address = sp + rule.saved_fp;
    }
    frame->sp = sp;
    frame->pc = arch_plain_return_address(return_address) - 1;
    return true;
}

/* For a frame that is realigned or very large. libunwind does not say which words it read, so they
 * are recognised by their values, around the frame pointer where compilers put them. */
static bool leave_unusual_frame(struct walk_state *state, const struct code_range *range)
{
    struct registers registers = registers_of_frame(&state->frame);
    if (!rules_step(state->memory, range, &registers) ||
        !(registers.known & REGISTER_BIT(REGISTER_FP)))
        return false;
    struct frame above = {registers.value[REGISTER_PC], registers.value[REGISTER_SP],
                          registers.value[REGISTER_FP], true};
    uintptr_t fp = state->frame.fp;
    uint64_t saved_fp, return_address, value;
    if (fp < state->frame.sp || fp >= above.sp || !read_word(state, fp, &saved_fp) ||
        saved_fp != above.fp || !read_word(state, fp + WORD, &return_address) ||
        arch_plain_return_address(return_address) - 1 != above.pc)
        return false;
    depend_on_fp(state);
    for (uintptr_t at = MAX(fp - SAVED_BELOW_FP, state->frame.sp); at < fp; at += WORD)
        if (read_word(state, at, &value) && value == above.sp)
            list_word(state->walk, at, value);
    list_word(state->walk, fp + WORD, return_address);
    state->fp_source = FP_IS_SAVED;
    state->fp_address = fp;
    state->frame = above;
    return true;
}

/* Its rule is mostly a guess, and the words that a walk lists are read again later. So from here on
 * the walk keeps to the proven stack. */
static bool leave_generated_frame(struct walk_state *state, bool is_in_module)
{
    struct call_walk *walk = state->walk;
    struct rule rule;
    enum generated_finding finding =
        state->walker ? generated_frame_rule(state->walker, &state->frame, state->arrival, 0, &rule)
                      : GENERATED_NOT_CODE;
    if (!is_in_module && finding != GENERATED_NOT_CODE) {
        uint64_t key = frame_key(generated_module(&process.generated), state->frame.pc);
        walk->stack->frames[walk->stack->depth++] = key;
        walk->site = walk->site ? walk->site : key;
    }
    state->memory = NULL;
    state->arrival = finding == GENERATED_CHAINED ? ARRIVAL_BY_CHAIN : ARRIVAL_BY_TABLE;
    return finding >= GENERATED_CERTAIN && leave_plain_frame(state, rule);
}

/* A handler returns to libc or the vDSO, to code that no plain rule describes. */
static bool is_signal_frame(const struct code_range *range, struct rule rule, uintptr_t pc)
{
    return rule.kind == RULE_UNUSUAL &&
           (function_is_libcs((const void *)pc) ||
            (range->module && process.shm->modules[range->module - 1].flags & MODULE_VDSO));
}

static enum call_walk_end walk_frames(struct walk_state *state, const struct region_part *part)
{
    struct call_walk *walk = state->walk;
    struct stack *stack = walk->stack;
    while (stack->depth < MAX_STACK_DEPTH - 1 &&
           walk->word_count + MOST_WORDS_IN_FRAME <= walk->word_capacity) {
        uintptr_t pc = state->frame.pc;
        if (part && state->frame.sp - (uintptr_t)part - 1 < LARGEST_PART_FRAME) {
            stack_add_path(process.shm, stack, part_origin_node(part));
            return CALL_WALK_WHOLE;
        }
        struct rule rule;
        if (!rule_cache_get(&process.cache, pc, &rule)) {
            if (state->walker && !code_map_find(&process.map, pc) &&
                leave_generated_frame(state, false))
                continue;
            break;
        }
        const struct code_range *range = &process.map.ranges[rule.range];
        uint64_t key = frame_key(range->module, pc - range->bias);
        stack->frames[stack->depth++] = key;
        walk->has_interpreter |=
            process.python.evaluator_start - range->start < range->end - range->start;
        if (range->is_runtime)
            walk->inside |= call_families_at(pc);
        else if (!walk->site)
            walk->site = key;
        if (rule.kind == RULE_ROOT)
            return CALL_WALK_WHOLE;
        if (is_signal_frame(range, rule, pc))
            return CALL_WALK_SIGNAL;
        if (rule.kind == RULE_NO_TABLE && range->embeds_generated_code &&
            leave_generated_frame(state, true))
            continue;
        state->arrival = ARRIVAL_BY_TABLE;
        if (rule.kind == RULE_FROM_SP || rule.kind == RULE_FROM_FP
                ? !leave_plain_frame(state, rule)
                : rule.kind != RULE_UNUSUAL || !state->memory || !leave_unusual_frame(state, range))
            break;
    }
    return CALL_WALK_STUCK;
}

void call_walk_run(struct thread *thread, const struct frame *caller, struct call_walk *walk)
{
    struct walk_state state = {walk, thread_stack_window(thread, caller->sp), .frame = *caller,
                               .arrival = ARRIVAL_BY_TABLE};
    if (walk->may_ask_kernel) {
        state.walker = &thread->walker;
        state.memory = &thread->walker.memory;
        state.memory->stack = state.window;
        memory_forget(state.memory);
    }
    walk->stack->depth = walk->word_count = walk->inside = 0;
    walk->uses_first_fp = walk->has_interpreter = false;
    walk->site = 0;
    walk->end = walk_frames(&state, thread->region_part);
    walk->last = state.frame;
}
