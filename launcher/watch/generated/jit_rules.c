#include "launcher/watch/generated/jit_rules.h"

#include <dwarf.h>

#include "symbolize/eh_frame.h"
#include "unwind/rule_cache.h"

enum { LARGEST_FUNCTION = 16 << 20, MOST_RULES = SHM_MAX_CODE_ROWS / 2 };

/* Where the register is saved, from the caller's stack pointer; 0 if it is not. */
static bool find_saved(Dwarf_Frame *frame, int number, int64_t *offset)
{
    Dwarf_Op room[3], *operations;
    size_t count;
    *offset = 0;
    if (dwarf_frame_register(frame, number, room, &operations, &count) != 0)
        return false;
    if (count != 2 || operations[0].atom != DW_OP_call_frame_cfa ||
        operations[1].atom != DW_OP_plus_uconst)
        return !count;
    *offset = (int64_t)operations[1].number;
    return true;
}

static struct rule rule_of(Dwarf_Frame *frame, int return_column)
{
    Dwarf_Op *base;
    size_t count;
    int64_t saved_fp, saved_pc;
    if (dwarf_frame_cfa(frame, &base, &count) != 0 || count != 1 || base->atom != DW_OP_bregx ||
        (base->number != REGISTER_SP && base->number != REGISTER_FP) ||
        !find_saved(frame, REGISTER_FP, &saved_fp) || !find_saved(frame, return_column, &saved_pc))
        return (struct rule){.kind = RULE_UNUSUAL};
    return rule_make(base->number == REGISTER_SP ? RULE_FROM_SP : RULE_FROM_FP, base->number2,
                     saved_fp, saved_pc);
}

static void add_rules(Dwarf_CFI *table, const struct span *function, span_list *rules)
{
    Dwarf_Frame *frame;
    for (uint64_t at = function->start, end; at < function->end && rules->count < MOST_RULES &&
                                             dwarf_cfi_addrframe(table, at, &frame) == 0;
         at = end) {
        int return_column = dwarf_frame_info(frame, NULL, &end, NULL);
        union rule_bits found = {.rule = rule_of(frame, return_column)};
        free(frame);
        if ((end = MIN(end, function->end)) <= at)
            return;
        if (found.rule.kind != RULE_UNUSUAL)
            *ARRAY_ADD(*rules) = (struct span){at, end, found.bits};
    }
}

span_list jit_rules_read(Elf *elf)
{
    span_list rules = {0}, functions = eh_frame_functions(elf);
    Dwarf_CFI *table = functions.count ? dwarf_getcfi_elf(elf) : NULL;
    ARRAY_EACH (function, functions)
        if (table && function->end - function->start <= LARGEST_FUNCTION)
            add_rules(table, function, &rules);
    dwarf_cfi_end(table);
    free(functions.items);
    return rules;
}
