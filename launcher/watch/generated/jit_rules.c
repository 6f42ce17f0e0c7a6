#include "launcher/watch/generated/jit_rules.h"

#include <dlfcn.h>
#include <dwarf.h>

#include "launcher/cli/installation.h"
#include "launcher/cli/messages.h"
#include "launcher/watch/generated/decoder/decoder.h"
#include "symbolize/eh_frame.h"
#include "unwind/rule_cache.h"

enum {
    LARGEST_FUNCTION = 16 << 20,
    MOST_DECODED_BYTES = 1 << 20,
    MOST_RULES = SHM_MAX_CODE_ROWS / 2
};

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

static frame_decoder *load_decoder(void)
{
    static frame_decoder *decoder;
    static bool was_tried;
    if (was_tried)
        return decoder;
    was_tried = true;
    AUTO_FREE char *path = library_path(DECODER_LIBRARY);
    void *library = dlopen(path, RTLD_LAZY);
    decoder = library ? (frame_decoder *)dlsym(library, DECODER_SYMBOL) : NULL;
    if (!decoder)
        warn("stacks are cut at generated code without unwind tables, since Capstone does not load "
             "on this node (%s); install it, or use prun's portable tarball",
             dlerror());
    return decoder;
}

/* NULL unless the image has them all. */
static const unsigned char *code_of(Elf *elf, const struct span *function)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        Elf_Data *code = gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR)
                             ? elf_rawdata(section, NULL)
                             : NULL;
        if (code && code->d_buf && function->start >= header.sh_addr &&
            function->end - header.sh_addr <= code->d_size)
            return (const unsigned char *)code->d_buf + (function->start - header.sh_addr);
    }
    return NULL;
}

static void add_decoded_rules(Elf *elf, const struct span *function, span_list *rules)
{
    const unsigned char *code = code_of(elf, function);
    frame_decoder *decoder = code ? load_decoder() : NULL;
    if (!decoder)
        return;
    stack_heights heights = decoder(code, function->start, function->end - function->start);
    ARRAY_EACH (height, heights) {
        union rule_bits found = {
            .rule = rule_make(height->stack_pointer ? RULE_FROM_SP : RULE_FROM_FP,
                              height->stack_pointer ? height->stack_pointer : height->frame_pointer,
                              -(int64_t)height->saved_frame_pointer, -(int64_t)sizeof(uint64_t))};
        if (found.rule.kind != RULE_UNUSUAL && rules->count < MOST_RULES)
            *ARRAY_ADD(*rules) = (struct span){height->start, height->end, found.bits};
    }
    free(heights.items);
}

span_list jit_rules_read(Elf *elf, const span_list *symbols)
{
    span_list rules = {0}, functions = eh_frame_functions(elf);
    Dwarf_CFI *table = functions.count ? dwarf_getcfi_elf(elf) : NULL;
    ARRAY_EACH (function, functions)
        if (table && function->end - function->start <= LARGEST_FUNCTION)
            add_rules(table, function, &rules);
    dwarf_cfi_end(table);
    size_t decoded_bytes = 0;
    ARRAY_EACH (function, *symbols)
        if (elf64_getehdr(elf)->e_machine == EM_X86_64 &&
            !spans_find(&functions, function->start) &&
            (decoded_bytes += function->end - function->start) <= MOST_DECODED_BYTES)
            add_decoded_rules(elf, function, &rules);
    free(functions.items);
    return rules;
}
