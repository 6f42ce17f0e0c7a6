#include "symbolize/machine_code.h"

#include "base/map.h"
#include "symbolize/decoder.h"
#include "symbolize/elf_file.h"

static const struct decoder *decoder_of(Elf *elf)
{
    GElf_Ehdr header;
    unsigned machine = gelf_getehdr(elf, &header) ? header.e_machine : EM_NONE;
    return machine == x86_64_decoder.machine    ? &x86_64_decoder
           : machine == aarch64_decoder.machine ? &aarch64_decoder
                                                : NULL;
}

/* Empty if the file does not hold it. */
static struct code code_at(Elf *elf, uint64_t address, size_t size)
{
    const unsigned char *bytes = elf_file_bytes_at(elf, address, size);
    return (struct code){bytes, bytes ? size : 0, address};
}

void machine_code_add_ifunc_targets(struct symbol_table *table, Elf *elf,
                                    const span_list *functions, struct symbol resolver)
{
    const struct decoder *decoder = decoder_of(elf);
    struct code code = code_at(elf, resolver.start, resolver.end - resolver.start);
    for (size_t at = 0; decoder && at < code.size; at++) {
        uint64_t target = decoder->loaded_address(code, at);
        const struct span *function = target ? spans_find(functions, target) : NULL;
        if (function && function->start == target)
            *ARRAY_ADD(table->symbols) = (struct symbol){.name = resolver.name,
                                                         .start = target,
                                                         .end = function->end,
                                                         .binding = resolver.binding,
                                                         .is_public_name = true};
    }
}

uint64_t machine_code_main(Elf *elf, const span_list *functions)
{
    enum { LONGEST_ENTRY_CODE = 64 };
    const struct decoder *decoder = decoder_of(elf);
    GElf_Ehdr header;
    if (!decoder || !decoder->first_argument || !gelf_getehdr(elf, &header) || !header.e_entry)
        return 0;
    const struct span *entry = spans_find(functions, header.e_entry);
    if (!entry || entry->end - header.e_entry > LONGEST_ENTRY_CODE)
        return 0;
    struct code code = code_at(elf, header.e_entry, entry->end - header.e_entry);
    uint64_t start = 0;
    for (size_t at = 0; !start && at < code.size; at++)
        start = decoder->first_argument(code, at);
    return start;
}

uint64_t machine_code_call_target(Elf *elf, uint64_t address)
{
    const struct decoder *decoder = decoder_of(elf);
    if (!decoder)
        return 0;
    struct code call = code_at(elf, address + 1 - decoder->call_bytes, decoder->call_bytes);
    return call.size ? decoder->call_target(call) : 0;
}

typedef ARRAY(const char *) name_list;

/* Maps each slot of the global offset table to 1 + an index into `names`. */
static void read_relocations(Elf *elf, const struct decoder *decoder, struct map *slots,
                             name_list *names)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header, symbols_header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
            !gelf_getshdr(elf_getscn(elf, header.sh_link), &symbols_header))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        Elf_Data *symbols = elf_getdata(elf_getscn(elf, header.sh_link), NULL);
        GElf_Rela relocation;
        GElf_Sym symbol;
        for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
            unsigned type = GELF_R_TYPE(relocation.r_info);
            if ((type != decoder->jump_slot_relocation && type != decoder->data_slot_relocation) ||
                !gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
                continue;
            *ARRAY_ADD(*names) = elf_strptr(elf, symbols_header.sh_link, symbol.st_name);
            *map_at(slots, 0, relocation.r_offset) = names->count;
        }
    }
}

void machine_code_add_stubs(struct symbol_table *table, Elf *elf)
{
    static const char *const stub_sections[] = {".plt", ".plt.sec", ".plt.got"};
    struct map slots = {0};
    name_list names = {0};
    const struct decoder *decoder = decoder_of(elf);
    if (!decoder)
        return;
    read_relocations(elf, decoder, &slots, &names);
    TABLE_EACH (section, stub_sections) {
        GElf_Shdr header;
        if (!names.count || !elf_file_section(elf, *section, &header))
            continue;
        struct code code = code_at(elf, header.sh_addr, header.sh_size);
        for (size_t at = 0; at < code.size; at++) {
            struct stub stub = decoder->stub(code, at, header.sh_entsize);
            uint32_t name = stub.slot ? *map_at(&slots, 0, stub.slot) : 0;
            if (name && names.items[name - 1])
                *ARRAY_ADD(table->symbols) = (struct symbol){.name = names.items[name - 1],
                                                             .start = stub.start,
                                                             .end = stub.end,
                                                             .binding = STB_LOCAL,
                                                             .is_stub = true};
        }
    }
    map_free(&slots);
    free(names.items);
}
