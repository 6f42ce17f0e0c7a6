#include "symbolize/machine_code.h"

#include "symbolize/elf_file.h"
#include "symbolize/instructions.h"

void machine_code_add_ifunc_targets(struct symbol_table *table, Elf *elf,
                                    const span_list *functions, struct symbol resolver)
{
    instruction_list code = {0};
    instructions_read(&code, elf, resolver.start, resolver.end - resolver.start);
    ARRAY_EACH (load, code) {
        /* An address that adrp loads is only a page's. */
        bool is_whole = load->addressing == ADDRESSING_ADD ||
                        (load->addressing == ADDRESSING_SET && !load->is_page);
        uint64_t target = is_whole ? instruction_address_operand(&code, load) : 0;
        const struct span *function = target ? spans_find(functions, target) : NULL;
        if (function && function->start == target)
            *ARRAY_ADD(table->symbols) = (struct symbol){.name = resolver.name,
                                                         .start = target,
                                                         .end = function->end,
                                                         .binding = resolver.binding,
                                                         .is_public_name = true};
    }
    free(code.items);
}

uint64_t machine_code_main(Elf *elf, const span_list *functions)
{
    const struct machine *machine = machine_of(elf);
    GElf_Ehdr header;
    if (!machine || !machine->main_register || !gelf_getehdr(elf, &header) || !header.e_entry)
        return 0;
    const struct span *entry = spans_find(functions, header.e_entry);
    if (!entry || entry->end - header.e_entry > LONGEST_ENTRY_CODE)
        return 0;
    instruction_list code = {0};
    instructions_read(&code, elf, header.e_entry, entry->end - header.e_entry);
    uint64_t start = 0;
    for (size_t i = 0; !start && i + 1 < code.count; i++) {
        const struct instruction *load = &code.items[i];
        if (load->addressing == ADDRESSING_SET && load->result == machine->main_register &&
            load[1].flow == FLOW_CALL)
            start = load->constant;
    }
    free(code.items);
    return start;
}

uint64_t machine_code_call_target(Elf *elf, uint64_t address)
{
    const struct machine *machine = machine_of(elf);
    instruction_list code = {0};
    if (machine)
        instructions_read(&code, elf, address + 1 - machine->call_bytes, machine->call_bytes);
    uint64_t target = code.count == 1 && code.items->flow == FLOW_CALL ? code.items->target : 0;
    free(code.items);
    return target;
}
