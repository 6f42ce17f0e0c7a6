#include "symbolize/x86_64_code.h"

#include "format/map.h"
#include "symbolize/elf_file.h"

enum { LEA_BYTES = 7, CALL_BYTES = 5, JUMP_BYTES = 6, USUAL_STUB_BYTES = 16 };

static const unsigned char *code_at(Elf *elf, uint64_t address, size_t size)
{
    GElf_Ehdr header;
    return gelf_getehdr(elf, &header) && header.e_machine == EM_X86_64
               ? elf_file_bytes_at(elf, address, size)
               : NULL;
}

/* The target of the rip-relative instruction that ends at `end`, in the file and in memory. */
static uint64_t relative_target(const unsigned char *end, uint64_t end_address)
{
    int32_t distance;
    memcpy(&distance, end - sizeof distance, sizeof distance);
    return end_address + distance;
}

void x86_64_add_ifunc_targets(struct symbol_table *table, Elf *elf, const span_list *functions,
                              struct symbol resolver)
{
    size_t size = resolver.end - resolver.start;
    const unsigned char *code = code_at(elf, resolver.start, size);
    for (size_t at = 0; code && at + LEA_BYTES <= size; at++) {
        if ((code[at] & 0xfb) != 0x48 || code[at + 1] != 0x8d || (code[at + 2] & 0xc7) != 0x05)
            continue;
        uint64_t target = relative_target(code + at + LEA_BYTES, resolver.start + at + LEA_BYTES);
        const struct span *function = spans_find(functions, target);
        if (function && function->start == target)
            *ARRAY_ADD(table->symbols) = (struct symbol){resolver.name,    target, function->end,
                                                         resolver.binding, true,   false};
    }
}

uint64_t x86_64_call_target(Elf *elf, uint64_t address)
{
    const unsigned char *code = code_at(elf, address + 1 - CALL_BYTES, CALL_BYTES);
    return code && code[0] == 0xe8 ? relative_target(code + CALL_BYTES, address + 1) : 0;
}

typedef ARRAY(const char *) name_list;

/* Maps each slot of the global offset table to 1 + an index into `names`. */
static void read_relocations(Elf *elf, struct map *slots, name_list *names)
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
            if ((type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) ||
                !gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
                continue;
            *ARRAY_ADD(*names) = elf_strptr(elf, symbols_header.sh_link, symbol.st_name);
            *map_at(slots, 0, relocation.r_offset) = names->count;
        }
    }
}

void x86_64_add_stubs(struct symbol_table *table, Elf *elf)
{
    static const char *const stub_sections[] = {".plt", ".plt.sec", ".plt.got"};
    struct map slots = {0};
    name_list names = {0};
    read_relocations(elf, &slots, &names);
    TABLE_EACH (section, stub_sections) {
        GElf_Shdr header;
        if (!names.count || !elf_file_section(elf, *section, &header))
            continue;
        const unsigned char *code = code_at(elf, header.sh_addr, header.sh_size);
        size_t stub_size = header.sh_entsize ? header.sh_entsize : USUAL_STUB_BYTES;
        for (size_t at = 0; code && at + JUMP_BYTES <= header.sh_size; at++) {
            if (code[at] != 0xff || code[at + 1] != 0x25)
                continue;
            uint32_t name =
                *map_at(&slots, 0,
                        relative_target(code + at + JUMP_BYTES, header.sh_addr + at + JUMP_BYTES));
            uint64_t start = header.sh_addr + at / stub_size * stub_size;
            if (name && names.items[name - 1])
                *ARRAY_ADD(table->symbols) = (struct symbol){
                    names.items[name - 1], start, start + stub_size, STB_LOCAL, false, true};
        }
    }
    map_free(&slots);
    free(names.items);
}
