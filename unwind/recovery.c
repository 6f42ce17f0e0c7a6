/* Runs in the signal handler: calls only the rest of this folder. */
#include "unwind/recovery.h"

#include "base/table.h"

enum {
    MOST_PUSHED_WORDS = 12, /* saved registers, and arguments pushed for the call in progress */
    LONGEST_FRAMELESS_FUNCTION = 4096,
    LONGEST_KERNEL = 128 * 1024,
};

static enum call_kind call_before(struct walker *walker, uintptr_t return_address,
                                  uintptr_t *target)
{
    unsigned char code[CALL_MAX_BYTES];
    return_address = arch_plain_return_address(return_address);
    if (!code_map_find(walker->map, return_address - 1) ||
        !memory_copy(&walker->memory, return_address - sizeof code, code, sizeof code))
        return CALL_NONE;
    return arch_call_before(code, return_address, target);
}

/* 0 if it cannot be read. */
static uint64_t stack_word(struct walker *walker, uintptr_t address)
{
    uint64_t word;
    return memory_read_stack(&walker->memory, address, &word) ? word : 0;
}

static uintptr_t left_by_call(struct walker *walker, uintptr_t caller_sp, uintptr_t link)
{
    return ARCH_HAS_LINK_REGISTER ? link : stack_word(walker, caller_sp - PUSHED_BY_CALL);
}

/* Generated code is in no module, and reaches native code through a register. */
static bool returns_to_generated_code(struct walker *walker, uintptr_t return_address)
{
    const struct window *stack = &walker->memory.stack;
    unsigned char code[CALL_MAX_BYTES];
    uintptr_t target;
    return_address = arch_plain_return_address(return_address);
    return return_address - stack->start >= stack->end - stack->start &&
           !code_map_find(walker->map, return_address - 1) &&
           memory_copy(&walker->memory, return_address - sizeof code, code, sizeof code) &&
           arch_call_before(code, return_address, &target) == CALL_INDIRECT;
}

uintptr_t recover_frame_pointer(struct walker *walker, const struct code_range *range, uintptr_t pc,
                                uintptr_t sp)
{
    unsigned char code[PROLOGUE_BYTES];
    uintptr_t start = rules_function_start(&walker->memory, range, pc);
    if (!start || !memory_copy(&walker->memory, start, code, sizeof code))
        return 0;
    /* The variables are skipped, because return addresses of finished calls linger among them. */
    uintptr_t fp = sp + arch_locals_size(code);
    for (int pushed = 0; pushed <= MOST_PUSHED_WORDS; pushed++, fp += sizeof(uint64_t)) {
        uintptr_t target, return_address = stack_word(walker, fp + sizeof(uint64_t));
        enum call_kind call = call_before(walker, return_address, &target);
        if (call == CALL_INDIRECT || returns_to_generated_code(walker, return_address) ||
            (call == CALL_DIRECT &&
             (target == start ||
              (memory_copy(&walker->memory, target, code, sizeof code) && arch_is_stub(code)))))
            return fp;
    }
    return 0;
}

struct rule rule_from_prologue(struct walker *walker, const struct code_range *range, uintptr_t pc)
{
    unsigned char code[CHUNK_BYTES + ASSEMBLY_PROLOGUE_BYTES];
    /* lld and mold write no table for a PLT. */
    if (memory_copy(&walker->memory, pc, code, PROLOGUE_BYTES) && arch_is_stub(code))
        return (struct rule){.kind = RULE_LIKELY_FROM_SP, .frame_size = PUSHED_BY_CALL};
    struct assembly_frame frame;
    for (uintptr_t start = pc / CHUNK_BYTES * CHUNK_BYTES;
         start >= range->start && pc - start < LONGEST_KERNEL &&
         memory_copy(&walker->memory, start, code, sizeof code);
         start -= CHUNK_BYTES)
        for (size_t at = MIN(pc - start, CHUNK_BYTES); at--;)
            if (arch_read_assembly_prologue(code + at, &frame))
                return (struct rule){.kind = frame.moves_sp ? RULE_LIKELY_FROM_SAVED_SP
                                                            : RULE_LIKELY_FROM_SP,
                                     .frame_size = frame.size,
                                     .saved_fp = frame.saved_fp};
    return (struct rule){.kind = ARCH_HAS_LINK_REGISTER ? RULE_LIKELY_FROM_SP : RULE_NO_TABLE};
}

bool returns_behind_call(struct walker *walker, uintptr_t caller_sp, uintptr_t link)
{
    uintptr_t target;
    return call_before(walker, left_by_call(walker, caller_sp, link), &target) != CALL_NONE;
}

bool skip_unknown_caller(struct walker *walker, uintptr_t record, struct frame *frame,
                         uintptr_t *called)
{
    unsigned char code[PROLOGUE_BYTES];
    uintptr_t fp = stack_word(walker, record);
    uintptr_t return_address = stack_word(walker, record + sizeof fp);
    if (fp <= record || call_before(walker, return_address, called) != CALL_DIRECT ||
        !memory_copy(&walker->memory, *called, code, sizeof code))
        return false;
#if ARCH_HAS_LINK_REGISTER
    if (arch_is_stub(code) && !memory_read(&walker->memory, arch_stub_slot(code, *called), called))
        return false;
#endif
    *frame = (struct frame){arch_plain_return_address(return_address) - 1, record + 2 * sizeof fp,
                            fp, true};
    return true;
}

bool leaf_has_no_frame(struct walker *walker, const struct frame *frame, uintptr_t link)
{
    /* The link register keeps its value when the prologue saves it. */
    if (link && link == stack_word(walker, frame->fp + sizeof(uint64_t)))
        return false;
    uintptr_t target, return_address = left_by_call(walker, frame->sp + PUSHED_BY_CALL, link);
    return call_before(walker, return_address, &target) == CALL_DIRECT &&
           frame->pc - target < LONGEST_FRAMELESS_FUNCTION;
}
