#include "symbolize/stubs.h"

#include "base/map.h"
#include "symbolize/elf_file.h"
#include "symbolize/instructions.h"
#include "symbolize/packed_tables.h"

/* Where stubs have no fixed size, instructions do, and so decoding can start anywhere. */
enum { LONGEST_STUB_BYTES = 32 };

static const char *const section_names[] = {".plt", ".plt.sec", ".plt.got"};

struct stubs {
    Elf *elf;
    const struct machine *machine;
    GElf_Shdr sections[COUNT_OF(section_names)];
    packed_list slots;
    struct map slot_numbers; /* from an address to 1 + an index into slots */
    ARRAY(struct symbol *) found;
    struct map numbers; /* likewise, into found */
};

struct stubs *stubs_open(Elf *elf)
{
    const struct machine *machine = machine_of(elf);
    if (!machine)
        return NULL;
    struct stubs *stubs = xcalloc(1, sizeof *stubs);
    *stubs = (struct stubs){elf, machine, .slots = packed_slots_of(elf, machine)};
    TABLE_EACH (section, stubs->sections)
        if (!elf_file_section(elf, section_names[section - stubs->sections], section))
            section->sh_size = 0;
    ARRAY_EACH (slot, stubs->slots)
        if (machine_relocates_slot(machine, slot->kind))
            *map_at(&stubs->slot_numbers, 0, slot->address) = slot - stubs->slots.items + 1;
    return stubs;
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

static struct symbol *decode_stub(const struct stubs *stubs, const GElf_Shdr *section,
                                  uint64_t address)
{
    size_t entry_bytes = stubs->machine->stub_bytes && section->sh_entsize
                             ? section->sh_entsize
                             : stubs->machine->stub_bytes;
    uint64_t offset = address - section->sh_addr,
             unit = entry_bytes ? entry_bytes : LONGEST_STUB_BYTES;
    uint64_t from = (offset / unit - (!entry_bytes && offset >= unit)) * unit;
    uint64_t to = MIN((offset / unit + (entry_bytes ? 1 : 2)) * unit, section->sh_size);
    instruction_list code = {0};
    instructions_read(&code, stubs->elf, section->sh_addr + from, to - from);
    struct symbol *symbol = NULL;
    ARRAY_EACH (jump, code) {
        if (symbol || jump->flow != FLOW_JUMP || jump->target)
            continue;
        struct span stub = stub_of(&code, jump, entry_bytes);
        uint32_t slot = stub.value ? map_get(&stubs->slot_numbers, 0, stub.value) : 0;
        if (!slot || address < stub.start || address >= stub.end)
            continue;
        symbol = xmalloc(sizeof *symbol);
        *symbol = (struct symbol){.name = stubs->slots.items[slot - 1].name,
                                  .start = stub.start,
                                  .end = stub.end,
                                  .binding = STB_LOCAL,
                                  .is_stub = true};
    }
    free(code.items);
    return symbol;
}

const struct symbol *stubs_find(struct stubs *stubs, uint64_t address)
{
    for (size_t i = 0; stubs && i < COUNT_OF(stubs->sections); i++) {
        if (address - stubs->sections[i].sh_addr >= stubs->sections[i].sh_size)
            continue;
        uint32_t *number = map_at(&stubs->numbers, 0, address);
        if (!*number) {
            struct symbol *symbol = decode_stub(stubs, &stubs->sections[i], address);
            *ARRAY_ADD(stubs->found) = symbol;
            *number = stubs->found.count;
        }
        return stubs->found.items[*number - 1];
    }
    return NULL;
}

void stubs_close(struct stubs *stubs)
{
    if (!stubs)
        return;
    ARRAY_EACH (symbol, stubs->found)
        free(*symbol);
    free(stubs->found.items);
    free(stubs->slots.items);
    map_free(&stubs->slot_numbers);
    map_free(&stubs->numbers);
    free(stubs);
}
