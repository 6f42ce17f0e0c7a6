/* Runs in the signal handler: calls only the rest of this folder, and looks up rows. */
#include "unwind/generated_frames.h"

#include "base/table.h"
#include "unwind/recovery.h"

enum {
    WORD = sizeof(uint64_t),
    RECORD = 2 * WORD, /* a saved frame pointer and a return address */
    LOWEST_CODE = 64 * 1024,
    LARGEST_FRAME = 1024 * 1024,
    LONGEST_LEAF = 4096,
    LONGEST_FUNCTION = 32 * 1024,
    MOST_WORDS_SEARCHED = 64,
};

/* Generated code may begin or end with its mapping, so what cannot be read is zeros. */
static bool copy_code(struct walker *walker, uintptr_t address, unsigned char *code, size_t size)
{
    bool has_any = false;
    memset(code, 0, size);
    for (size_t done = 0, part; done < size; done += part) {
        part = MIN(size - done, CHUNK_BYTES - (address + done) % CHUNK_BYTES);
        has_any |= memory_copy(&walker->memory, address + done, code + done, part);
    }
    return has_any;
}

static uint64_t stack_word(struct walker *walker, uintptr_t address)
{
    uint64_t word;
    return memory_read_stack(&walker->memory, address, &word) ? word : 0;
}

/* Not junk, as far as that shows without a system call. */
static bool may_be_code(const struct walker *walker, uintptr_t address)
{
    const struct window *stack = &walker->memory.stack;
    return address >= LOWEST_CODE && (address < stack->start || address >= stack->end);
}

static bool is_native(const struct walker *walker, uintptr_t address)
{
    const struct code_range *range = code_map_find(walker->map, address);
    return range && !range->embeds_generated_code;
}

static enum call_kind call_before(struct walker *walker, uintptr_t return_address,
                                  uintptr_t *target)
{
    unsigned char code[CALL_MAX_BYTES];
    return may_be_code(walker, return_address) &&
                   copy_code(walker, return_address - sizeof code, code, sizeof code)
               ? arch_call_before(code, return_address, target)
               : CALL_NONE;
}

/* A direct call to a module's function is some other frame's. */
static bool may_call_generated_code(struct walker *walker, uintptr_t return_address,
                                    uintptr_t *target)
{
    *target = 0;
    enum call_kind call = call_before(walker, return_address, target);
    return call == CALL_INDIRECT || (call == CALL_DIRECT && !is_native(walker, *target));
}

/* Looks back from `pc` for an instruction that sets the frame pointer. */
static bool follows_prologue(struct walker *walker, uintptr_t pc, uintptr_t lowest,
                             bool stops_at_epilogue)
{
    unsigned char code[CHUNK_BYTES + FRAME_MARK_BYTES];
    for (uintptr_t end = pc, start; end > lowest; end = start) {
        start = MAX((end - 1) / CHUNK_BYTES * CHUNK_BYTES, lowest);
        memset(code, 0, sizeof code);
        if (!copy_code(walker, start, code, MIN(end + FRAME_MARK_BYTES, pc) - start))
            return false;
        for (size_t at = end - start; at--;) {
            enum frame_mark mark = arch_frame_mark(code + at, start + at);
            if (mark == FRAME_OPENS || (mark == FRAME_CLOSES && stops_at_epilogue))
                return mark == FRAME_OPENS;
        }
    }
    return false;
}

/* Whether the innermost function is still as its caller left it. */
static bool is_frameless(struct walker *walker, const struct frame *frame, uintptr_t link)
{
    uintptr_t target,
        return_address = ARCH_HAS_LINK_REGISTER ? link : stack_word(walker, frame->sp);
    if (!may_call_generated_code(walker, arch_plain_return_address(return_address), &target) ||
        (target && frame->pc - target >= LONGEST_FUNCTION))
        return false;
    /* In a frame, that address would be left over from a call that has ended. */
    return !follows_prologue(walker, frame->pc, target ? target : frame->pc - LONGEST_LEAF, true);
}

/* Code that keeps no frame pointer may leave its caller's in the register, and still save it. The
 * chain would then pass over frames. */
static bool chain_skips_frame(struct walker *walker, const struct frame *frame)
{
    for (uintptr_t at = frame->sp, end = MIN(frame->fp, at + MOST_WORDS_SEARCHED * WORD);
         at + RECORD <= end; at += WORD)
        if (stack_word(walker, at) == frame->fp &&
            may_be_code(walker, stack_word(walker, at + WORD)))
            return true;
    return false;
}

/* The return address in the frame record, or 0 if the frame pointer leads to none. */
static uintptr_t chained_return_address(struct walker *walker, const struct frame *frame)
{
    if (!frame->knows_fp || frame->fp % WORD || frame->fp - frame->sp >= LARGEST_FRAME ||
        chain_skips_frame(walker, frame))
        return 0;
    uintptr_t address = arch_plain_return_address(stack_word(walker, frame->fp + WORD));
    return may_be_code(walker, address) ? address : 0;
}

/* No call is looked for there, since the JVM's interpreter pushes return addresses itself. */
static bool chain_stays_in_generated_code(struct walker *walker, const struct frame *frame)
{
    uintptr_t return_address = chained_return_address(walker, frame);
    return return_address && !is_native(walker, return_address - 1) &&
           stack_word(walker, frame->fp) > frame->fp;
}

/* Behind this step the tables take over, and would reach the root from a native frame's record
 * just as well. So the record must be shown to be this function's. */
static bool chain_leaves_generated_code(struct walker *walker, const struct frame *frame)
{
    uintptr_t target, return_address = chained_return_address(walker, frame);
    return may_call_generated_code(walker, return_address, &target) &&
           follows_prologue(walker, frame->pc, frame->pc - LONGEST_FUNCTION, false);
}

/* The kernel shows no frame pointer of a blocked thread. Returns the frame's size, or 0. */
static size_t search_for_record(struct walker *walker, const struct frame *frame)
{
    if (!follows_prologue(walker, frame->pc, frame->pc - LONGEST_FUNCTION, false))
        return 0;
    for (size_t size = RECORD; size <= MOST_WORDS_SEARCHED * WORD; size += WORD) {
        uintptr_t target, address = stack_word(walker, frame->sp + size - WORD);
        if (may_call_generated_code(walker, arch_plain_return_address(address), &target))
            return size;
    }
    return 0;
}

static bool has_row(const struct generated_view *view, uintptr_t pc, struct rule *rule)
{
    uint32_t module = view->module;
    *rule = (union rule_bits){.bits = module ? code_rows_find(view->shm, module, pc) : 0}.rule;
    return rule->kind == RULE_FROM_SP || rule->kind == RULE_FROM_FP;
}

static enum generated_finding rule_from_code(struct walker *walker, const struct frame *frame,
                                             enum arrival arrival, struct rule *rule)
{
    uintptr_t target, next = frame->pc + (arrival != ARRIVAL_STOPPED);
    unsigned char code[2 * FRAME_EDGE_BYTES];
    if (!copy_code(walker, next - FRAME_EDGE_BYTES, code, sizeof code) ||
        (arrival == ARRIVAL_BY_TABLE &&
         !arch_call_before(code + FRAME_EDGE_BYTES - CALL_MAX_BYTES, next, &target)))
        return GENERATED_NOT_CODE;
    struct frame_edge edge;
    if (!arch_read_frame_edge(code + FRAME_EDGE_BYTES, &edge))
        return GENERATED_DEAD_END;
    *rule = rule_make(RULE_FROM_SP, edge.size, edge.saved_fp, edge.saved_pc);
    return rule->kind != RULE_FROM_SP                       ? GENERATED_DEAD_END
           : arch_is_in_trampoline(code + FRAME_EDGE_BYTES) ? GENERATED_TRAMPOLINE
                                                            : GENERATED_CERTAIN;
}

enum generated_finding generated_frame_rule(struct walker *walker, const struct frame *frame,
                                            enum arrival arrival, uintptr_t link, struct rule *rule)
{
    const struct rule chain = rule_make(RULE_FROM_FP, RECORD, -RECORD, -WORD);
    if (has_row(walker->generated, frame->pc, rule) &&
        (rule->kind == RULE_FROM_SP || frame->knows_fp))
        return GENERATED_CERTAIN;
    /* Most frames of a virtual machine are passed here, without reading their code. */
    bool stays = chain_stays_in_generated_code(walker, frame);
    enum generated_finding finding = stays && arrival == ARRIVAL_BY_CHAIN
                                         ? GENERATED_DEAD_END
                                         : rule_from_code(walker, frame, arrival, rule);
    if (finding != GENERATED_DEAD_END)
        return finding;
    if (arrival == ARRIVAL_STOPPED && is_frameless(walker, frame, link)) {
        *rule = rule_make(RULE_FROM_SP, PUSHED_BY_CALL, 0, -PUSHED_BY_CALL);
        return GENERATED_FRAMELESS;
    }
    size_t size = frame->knows_fp ? 0 : search_for_record(walker, frame);
    *rule = size ? rule_make(RULE_FROM_SP, size, -RECORD, -WORD) : chain;
    return size || stays || chain_leaves_generated_code(walker, frame) ? GENERATED_CHAINED
                                                                       : GENERATED_DEAD_END;
}

void generated_frames_claim(struct generated_view *view, const struct shm_thread *thread,
                            struct stack *stack)
{
    if (view->image != thread->image) {
        view->module = code_space_claim(view->shm, thread);
        view->image = thread->image;
    }
    uint32_t module = generated_module(view);
    for (uint64_t *key = stack->frames; key < stack->frames + stack->depth; key++)
        if (frame_is_generated(*key) && frame_module(*key) != REPLACED_CODE_MODULE)
            *key = frame_key(module, frame_address(*key));
}
