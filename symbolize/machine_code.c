#include "symbolize/machine_code.h"

#include "base/map.h"
#include "symbolize/elf_file.h"
#include "symbolize/instructions.h"
#include "symbolize/packed_tables.h"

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
    enum { LONGEST_ENTRY_CODE = 64 };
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

/* The stub that ends with `jump`. Its value is its slot in the global offset table, or 0. */
static struct span stub_of(const instruction_list *code, const struct instruction *jump,
                           size_t entry_bytes)
{
    /* At most: bti c; adrp x16; ldr x17, [x16, slot]; add x16; autia1716; br x17 */
    enum { FARTHEST_LOAD = 3 };
    const struct instruction *load = jump;
    while (load->addressing != ADDRESSING_LOAD && load > code->items && jump - load < FARTHEST_LOAD)
        load--;
    if (load->addressing != ADDRESSING_LOAD)
        return (struct span){0};
    uint64_t slot = instruction_address_operand(code, load);
    if (entry_bytes) {
        uint64_t start = jump->address - (jump->address - code->items->address) % entry_bytes;
        return (struct span){start, start + entry_bytes, load == jump ? slot : 0};
    }
    const struct instruction *first = load - (load > code->items);
    first -= first > code->items && first[-1].work == WORK_LANDING;
    return (struct span){first->address, jump->address + jump->size, slot};
}

void machine_code_add_stubs(struct symbol_table *table, Elf *elf)
{
    static const char *const stub_sections[] = {".plt", ".plt.sec", ".plt.got"};
    struct map slots = {0};
    const struct machine *machine = machine_of(elf);
    if (!machine)
        return;
    packed_list names = packed_slots_of(elf);
    ARRAY_EACH (slot, names)
        if (slot->kind == machine->jump_slot_relocation ||
            slot->kind == machine->data_slot_relocation)
            *map_at(&slots, 0, slot->address) = slot - names.items + 1;
    TABLE_EACH (section, stub_sections) {
        GElf_Shdr header;
        if (!names.count || !elf_file_section(elf, *section, &header))
            continue;
        size_t entry_bytes =
            machine->stub_bytes && header.sh_entsize ? header.sh_entsize : machine->stub_bytes;
        instruction_list code = {0};
        instructions_read(&code, elf, header.sh_addr, header.sh_size);
        ARRAY_EACH (jump, code) {
            if (jump->flow != FLOW_JUMP || jump->target)
                continue;
            struct span stub = stub_of(&code, jump, entry_bytes);
            uint32_t name = stub.value ? map_get(&slots, 0, stub.value) : 0;
            if (name)
                *ARRAY_ADD(table->symbols) = (struct symbol){.name = names.items[name - 1].name,
                                                             .start = stub.start,
                                                             .end = stub.end,
                                                             .binding = STB_LOCAL,
                                                             .is_stub = true};
        }
        free(code.items);
    }
    map_free(&slots);
    free(names.items);
}
