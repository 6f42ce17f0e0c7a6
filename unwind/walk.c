/* Runs in the signal handler: calls only the rest of this folder. */
#include "unwind/walk.h"

#include "base/table.h"
#include "unwind/generated_frames.h"
#include "unwind/recovery.h"

enum {
    ROOT_SP_SLACK = 64,
    LARGEST_STOP_FRAME = 1024,
    WORD = sizeof(uint64_t),
    RECORD = 2 * WORD, /* a saved frame pointer and a return address */
};

/* All the registers, at the last frame that libunwind itself stepped to. */
struct checkpoint {
    struct registers registers;
    unsigned depth;
};

static struct frame frame_of(const struct registers *registers)
{
    return (struct frame){registers->value[REGISTER_PC], registers->value[REGISTER_SP],
                          registers->value[REGISTER_FP],
                          registers->known & REGISTER_BIT(REGISTER_FP)};
}

struct registers registers_of_frame(const struct frame *frame)
{
    struct registers registers = {.known = REGISTER_BIT(REGISTER_PC) | REGISTER_BIT(REGISTER_SP) |
                                           (frame->knows_fp ? REGISTER_BIT(REGISTER_FP) : 0)};
    registers.value[REGISTER_PC] = frame->pc;
    registers.value[REGISTER_SP] = frame->sp;
    registers.value[REGISTER_FP] = frame->fp;
    return registers;
}

static bool learn_rule(struct walker *walker, uintptr_t pc, struct rule *rule)
{
    const struct code_range *range = code_map_find(walker->map, pc);
    if (!range)
        return false;
    *rule = rules_learn(&walker->memory, range, pc);
    if (rule->kind == RULE_NO_TABLE && !range->keeps_frame_pointers &&
        !range->embeds_generated_code)
        *rule = rule_from_prologue(walker, range, pc);
    rule->range = range - walker->map->ranges;
    if (rule->kind != RULE_UNKNOWN)
        rule_cache_put(walker->cache, pc, *rule);
    return true;
}

/* The link register of the frame at `depth`, or 0: a call overwrites it, so only a frame that was
 * interrupted has one. */
static inline uintptr_t link_at(const struct checkpoint *checkpoint, unsigned depth)
{
    return ARCH_HAS_LINK_REGISTER && checkpoint->depth + 1 == depth &&
                   (checkpoint->registers.known & REGISTER_BIT(REGISTER_LINK))
               ? checkpoint->registers.value[REGISTER_LINK]
               : 0;
}

static inline bool follow_rule(struct memory *memory, struct rule rule, uintptr_t link,
                               struct frame *frame)
{
    uintptr_t sp = (rule.kind == RULE_FROM_SP ? frame->sp : frame->fp) + rule.frame_size;
    uint64_t return_address = link, fp;
    if (rule_saved_pc(rule)
            ? sp <= frame->sp ||
                  !memory_read_stack(memory, sp + rule_saved_pc(rule), &return_address)
            : sp < frame->sp || !link)
        return false;
    if (rule.saved_fp && memory_read_stack(memory, sp + rule.saved_fp, &fp)) {
        frame->fp = fp;
        frame->knows_fp = true;
    } else if (rule.saved_fp && sp + rule.saved_fp >= frame->sp) {
        /* Below the stack pointer it would have been popped already. */
        frame->knows_fp = false;
    }
    frame->sp = sp;
    frame->pc = arch_plain_return_address(return_address) - 1;
    return true;
}

static bool step_with_libunwind(struct walker *walker, struct registers *registers)
{
    const struct code_range *range = code_map_find(walker->map, registers->value[REGISTER_PC]);
    return range && rules_step(&walker->memory, range, registers);
}

/* Most unusual frames need only the registers at hand. For the rest, libunwind recovers all of
 * them by stepping from the checkpoint. */
static bool leave_unusual_frame(struct walker *walker, struct checkpoint *checkpoint,
                                unsigned caller_depth, struct frame *frame)
{
    struct registers few = registers_of_frame(frame);
    if (step_with_libunwind(walker, &few)) {
        *frame = frame_of(&few);
        if (ARCH_HAS_LINK_REGISTER && few.known == ALL_REGISTERS)
            *checkpoint = (struct checkpoint){few, caller_depth};
        return true;
    }
    for (; checkpoint->depth < caller_depth; checkpoint->depth++)
        if (!step_with_libunwind(walker, &checkpoint->registers))
            return false;
    *frame = frame_of(&checkpoint->registers);
    return true;
}

static bool leave_frame_by_chain(struct walker *walker, bool is_leaf, uintptr_t link,
                                 struct frame *frame)
{
    struct rule rule = rule_make(RULE_FROM_FP, RECORD, -RECORD, -WORD);
    if (is_leaf && leaf_has_no_frame(walker, frame, link))
        rule = rule_make(RULE_FROM_SP, PUSHED_BY_CALL, 0, -PUSHED_BY_CALL);
    return frame->knows_fp && follow_rule(&walker->memory, rule, link, frame);
}

/* Only for the innermost frame, whose registers are all known. */
static bool leave_likely_frame(struct walker *walker, struct rule rule,
                               const struct registers *registers, uintptr_t link,
                               struct frame *frame)
{
    int base = rule.kind == RULE_LIKELY_FROM_SP ? REGISTER_SP : REGISTER_SAVED_SP;
    if (!(registers->known & REGISTER_BIT(base)) || registers->value[base] < frame->sp ||
        !returns_behind_call(walker, registers->value[base] + rule.frame_size, link))
        return false;
    frame->sp = registers->value[base];
    rule.kind = RULE_FROM_SP;
    return follow_rule(&walker->memory, rule, link, frame);
}

/* Adds the caller's key to `frames`, where it can be told. */
static bool leave_blocked_leaf(struct walker *walker, struct rule rule, struct frame *frame,
                               uint64_t *frames, unsigned *depth)
{
    uintptr_t called;
    if (!skip_unknown_caller(walker, frame->sp + rule.frame_size, frame, &called) ||
        !(rule_cache_get(walker->cache, frame->pc, &rule) || learn_rule(walker, frame->pc, &rule)))
        return false;
    /* Its frame pointer is where it saved its caller's. */
    if (rule.kind == RULE_FROM_SP)
        frame->sp = frame->fp - rule.saved_fp - rule.frame_size;
    const struct code_range *range = code_map_find(walker->map, called);
    if (range)
        frames[(*depth)++] = frame_key(range->module, called - range->bias);
    return true;
}

static bool is_root(const struct walker *walker, struct rule rule, const struct frame *frame)
{
    if (rule.kind < RULE_NO_TABLE)
        return rule.kind == RULE_ROOT;
    return frame->sp + ROOT_SP_SLACK - walker->root_sp <= 2 * (uintptr_t)ROOT_SP_SLACK ||
           (walker->map->ranges[rule.range].keeps_frame_pointers && frame->knows_fp && !frame->fp);
}

static inline bool is_at_stop(uintptr_t stop_at, const struct frame *frame)
{
    return frame->sp - stop_at - 1 < LARGEST_STOP_FRAME && stop_at;
}

/* A deep stack is mostly a function that calls itself. Passes over such frames but the last, whose
 * step restores the frame pointer. */
static inline unsigned leave_recursion(const struct window *window, struct rule rule,
                                       uint64_t return_address, struct frame *frame, uint64_t key,
                                       uint64_t *frames, unsigned depth)
{
    /* The frame before was read from the window, and these lie above it. */
    const unsigned char *saved_pc =
        window->data + (frame->sp - window->start) + rule_saved_pc(rule);
    for (uint64_t next; depth < MAX_STACK_DEPTH - 1 && frame->sp + rule.frame_size <= window->end;
         frame->sp += rule.frame_size) {
        __builtin_memcpy(&next, saved_pc += rule.frame_size, sizeof next);
        if (next != return_address)
            break;
        frames[depth++] = key;
    }
    return depth;
}

/* Nearly all frames have a cached rule and lie on the proven stack. This loop takes those with all
 * its state in registers, stops at any other, and returns the new depth. */
static unsigned leave_plain_frames(const struct walker *walker, struct frame *innermost,
                                   uint64_t *frames, unsigned depth)
{
    const struct window window = walker->memory.stack;
    const struct code_range *ranges = walker->map->ranges;
    struct rule_cache *cache = walker->cache;
    uintptr_t *stack_pointers = walker->stack_pointers;
    struct frame frame = *innermost;
    struct rule rule = {0};
    uint64_t key = 0;
    for (uintptr_t rule_pc = 0, stop_at = walker->stop_at;
         depth < MAX_STACK_DEPTH - 1 && !is_at_stop(stop_at, &frame);) {
        if (frame.pc != rule_pc) {
            if (!rule_cache_get(cache, rule_pc = frame.pc, &rule))
                break;
            key = frame_key(ranges[rule.range].module, frame.pc - ranges[rule.range].bias);
        }
        if (rule.kind != RULE_FROM_SP && (rule.kind != RULE_FROM_FP || !frame.knows_fp))
            break;
        uintptr_t sp = (rule.kind == RULE_FROM_SP ? frame.sp : frame.fp) + rule.frame_size;
        uint64_t return_address;
        if (!rule_saved_pc(rule) || sp <= frame.sp ||
            !window_read(&window, sp + rule_saved_pc(rule), &return_address) ||
            (rule.saved_fp && !window_read(&window, sp + rule.saved_fp, &frame.fp)))
            break;
        if (stack_pointers)
            stack_pointers[depth] = frame.sp;
        frames[depth++] = key;
        frame.knows_fp |= rule.saved_fp != 0;
        frame.sp = sp;
        frame.pc = arch_plain_return_address(return_address) - 1;
        if (frame.pc == rule_pc && rule.kind == RULE_FROM_SP && rule_saved_pc(rule) <= -WORD &&
            !stack_pointers && !stop_at)
            depth = leave_recursion(&window, rule, return_address, &frame, key, frames, depth);
    }
    *innermost = frame;
    return depth;
}

/* A walk's way through generated code. */
struct generated_run {
    const struct registers *first; /* those that the walk began with */
    uintptr_t chained_sp;          /* of the last frame that a frame pointer led to */
    unsigned depth_before_guess;   /* or 0 */
};

static enum arrival arrival_at(const struct generated_run *run, const struct frame *frame)
{
    /* A walk that begins in a caller knows the frame pointer, and little else. */
    if (frame->sp == run->first->value[REGISTER_SP] &&
        frame->pc == run->first->value[REGISTER_PC] &&
        (run->first->known == ALL_REGISTERS || !frame->knows_fp))
        return ARRIVAL_STOPPED;
    return frame->sp == run->chained_sp ? ARRIVAL_BY_CHAIN : ARRIVAL_BY_TABLE;
}

/* Adds the frame's key, unless it is a module's, which the stack has already. */
static bool leave_generated_frame(struct walker *walker, struct generated_run *run,
                                  bool is_in_module, struct frame *frame, uint64_t *frames,
                                  unsigned *depth)
{
    enum arrival arrival = arrival_at(run, frame);
    bool has_link = ARCH_HAS_LINK_REGISTER && arrival == ARRIVAL_STOPPED && frame->knows_fp;
    uintptr_t link = has_link ? run->first->value[REGISTER_LINK] : 0;
    struct rule rule;
    enum generated_finding finding = generated_frame_rule(walker, frame, arrival, link, &rule);
    /* Stack pointers are wanted where Python's own frames will be added. */
    bool is_left_out = finding == GENERATED_TRAMPOLINE && walker->stack_pointers;
    if (!is_in_module && !is_left_out && (finding != GENERATED_NOT_CODE || !*depth)) {
        frames[(*depth)++] = frame_key(generated_module(walker->generated), frame->pc);
        walker->met_generated_code = true;
    }
    if (finding < GENERATED_CERTAIN || !follow_rule(&walker->memory, rule, link, frame))
        return false;
    if (finding >= GENERATED_FRAMELESS && !run->depth_before_guess)
        run->depth_before_guess = *depth;
    run->chained_sp = finding == GENERATED_CHAINED ? frame->sp : 0;
    return true;
}

enum walk_end walk_stack(struct walker *walker, const struct registers *registers,
                         struct stack *stack)
{
    struct checkpoint checkpoint = {*registers, stack->depth};
    struct frame frame = frame_of(registers);
    enum walk_end end = WALK_CUT;
    unsigned depth = stack->depth, depth_before_recovery = 0;
    struct generated_run generated = {.first = registers};
    walker->met_generated_code = false;
    memory_forget(&walker->memory);
    for (bool stepped = true;
         stepped && (depth = leave_plain_frames(walker, &frame, stack->frames, depth)) <
                        MAX_STACK_DEPTH - 1;) {
        if (is_at_stop(walker->stop_at, &frame)) {
            stack->depth = depth;
            return WALK_STOPPED;
        }
        /* A blocked leaf can bring its caller along. */
        if (walker->stack_pointers)
            walker->stack_pointers[depth] = walker->stack_pointers[depth + 1] = frame.sp;
        struct rule rule;
        if (!rule_cache_get(walker->cache, frame.pc, &rule) &&
            !learn_rule(walker, frame.pc, &rule)) {
            stepped =
                leave_generated_frame(walker, &generated, false, &frame, stack->frames, &depth);
            end = stepped ? end : WALK_UNKNOWN_MODULE;
            continue;
        }
        const struct code_range *range = &walker->map->ranges[rule.range];
        stack->frames[depth++] = frame_key(range->module, frame.pc - range->bias);
        if (rule.kind == RULE_FROM_FP && !frame.knows_fp) {
            depth_before_recovery = depth_before_recovery ? depth_before_recovery : depth;
            frame.fp = recover_frame_pointer(walker, range, frame.pc, frame.sp);
        }
        if (rule.kind == RULE_FROM_SP && !rule_saved_pc(rule) && depth == 1 && !frame.knows_fp) {
            depth_before_recovery = depth;
            stepped = leave_blocked_leaf(walker, rule, &frame, stack->frames, &depth);
        } else if (rule.kind == RULE_FROM_SP || rule.kind == RULE_FROM_FP) {
            stepped = follow_rule(&walker->memory, rule, link_at(&checkpoint, depth), &frame);
        } else if (is_root(walker, rule, &frame)) {
            stack->depth = depth;
            return WALK_COMPLETE;
        } else if (rule.kind == RULE_UNUSUAL) {
            stepped = leave_unusual_frame(walker, &checkpoint, depth, &frame);
        } else if (rule.kind > RULE_NO_TABLE && depth == 1) {
            depth_before_recovery = depth;
            stepped =
                leave_likely_frame(walker, rule, registers, link_at(&checkpoint, depth), &frame);
        } else if (rule.kind == RULE_NO_TABLE && range->embeds_generated_code) {
            stepped =
                leave_generated_frame(walker, &generated, true, &frame, stack->frames, &depth);
        } else {
            stepped = rule.kind == RULE_NO_TABLE && range->keeps_frame_pointers &&
                      leave_frame_by_chain(walker, depth == 1, link_at(&checkpoint, depth), &frame);
        }
    }
    /* A recovered frame is believed only if it leads to the root. */
    if (depth_before_recovery)
        depth = depth_before_recovery;
    if (generated.depth_before_guess)
        depth = MIN(depth, generated.depth_before_guess);
    stack->frames[depth++] = frame_key(0, MARKER_CUT);
    stack->depth = depth;
    return end;
}
