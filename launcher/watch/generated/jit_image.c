#include "launcher/watch/generated/jit_image.h"

#include <dwarf.h>

#include "launcher/watch/generated/jit_rules.h"
#include "shm/tree.h"
#include "symbolize/elf_file.h"

enum {
    LONGEST_NAME = 4096,
    LARGEST_FUNCTION = 1 << 30,
    /* Of the images that are kept for their DWARF, in all processes together. */
    MOST_KEPT_BYTES = 64 << 20,
};

static size_t kept_bytes;

static const struct relocation_kind {
    unsigned machine;
    unsigned type;
    size_t size;
    bool is_relative;
} relocation_kinds[] = {
    {EM_X86_64, R_X86_64_64, 8, false},      {EM_X86_64, R_X86_64_32, 4, false},
    {EM_X86_64, R_X86_64_PC64, 8, true},     {EM_X86_64, R_X86_64_PC32, 4, true},
    {EM_AARCH64, R_AARCH64_ABS64, 8, false}, {EM_AARCH64, R_AARCH64_ABS32, 4, false},
    {EM_AARCH64, R_AARCH64_PREL64, 8, true}, {EM_AARCH64, R_AARCH64_PREL32, 4, true},
};

/* Also gives its section's header, which is zeros if it has none. */
static uint64_t symbol_address(Elf *elf, const Elf64_Sym *symbol, GElf_Shdr *section)
{
    if (symbol->st_shndx >= SHN_LORESERVE ||
        !gelf_getshdr(elf_getscn(elf, symbol->st_shndx), section))
        *section = (GElf_Shdr){0};
    /* DWARF's own sections count from 0, even where they were loaded. */
    bool is_relative = elf64_getehdr(elf)->e_type == ET_REL && (section->sh_flags & SHF_ALLOC);
    return symbol->st_value + (is_relative ? section->sh_addr : 0);
}

static void add_function(struct jit_image *image, const Elf64_Sym *symbol, const char *name)
{
    GElf_Shdr section;
    uint64_t start = symbol_address(image->elf, symbol, &section);
    uint64_t size = symbol->st_size ? symbol->st_size : section.sh_addr + section.sh_size - start;
    unsigned type = ELF64_ST_TYPE(symbol->st_info);
    bool is_label = type == STT_NOTYPE && (section.sh_flags & SHF_EXECINSTR) &&
                    ELF64_ST_BIND(symbol->st_info) != STB_LOCAL;
    if (!name || !*name || !(type == STT_FUNC || is_label) || symbol->st_shndx == SHN_UNDEF ||
        size - 1 >= LARGEST_FUNCTION)
        return;
    *ARRAY_ADD(image->functions) =
        (struct span){frame_address(start), frame_address(start) + size, image->names.size};
    bytes_append(&image->names, name, strnlen(name, LONGEST_NAME));
    bytes_append(&image->names, "", 1);
}

static void read_functions(struct jit_image *image, Elf_Scn *table, const GElf_Shdr *header)
{
    Elf_Data *symbols = elf_getdata(table, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++)
        add_function(image, &symbol, elf_strptr(image->elf, header->sh_link, symbol.st_name));
    spans_sort(&image->functions);
}

static void relocate(Elf *elf, Elf_Scn *table, const GElf_Shdr *header)
{
    Elf_Scn *section = elf_getscn(elf, header->sh_info);
    Elf_Data *relocations = elf_getdata(table, NULL), *target = elf_rawdata(section, NULL);
    Elf_Data *symbols = elf_getdata(elf_getscn(elf, header->sh_link), NULL);
    GElf_Shdr target_header, unused;
    GElf_Rela relocation;
    GElf_Sym symbol;
    if (!target || !target->d_buf || !gelf_getshdr(section, &target_header) ||
        (target_header.sh_flags & SHF_EXECINSTR))
        return;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++)
        TABLE_EACH (kind, relocation_kinds) {
            if (kind->machine != elf64_getehdr(elf)->e_machine ||
                kind->type != GELF_R_TYPE(relocation.r_info) || target->d_size < kind->size ||
                relocation.r_offset > target->d_size - kind->size ||
                !gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
                continue;
            uint64_t value = symbol_address(elf, &symbol, &unused) + relocation.r_addend -
                             (kind->is_relative ? target_header.sh_addr + relocation.r_offset : 0);
            memcpy((char *)target->d_buf + relocation.r_offset, &value, kind->size);
        }
}

/* Its offsets may have 32 bits, and it need not have been loaded near the code, or at all. */
static void move_unwind_table(Elf *elf, uint64_t address)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(elf, ".eh_frame", &header);
    for (Elf_Scn *table = NULL; section && (table = elf_nextscn(elf, table));) {
        const Elf64_Shdr *relocations = elf64_getshdr(table);
        if (relocations && relocations->sh_type == SHT_RELA &&
            relocations->sh_info == elf_ndxscn(section))
            elf64_getshdr(section)->sh_addr = address;
    }
}

static void read_sections(struct jit_image *image)
{
    Elf *elf = image->elf;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB && !image->names.size)
            read_functions(image, section, &header);
    if (!image->functions.count || elf64_getehdr(elf)->e_type != ET_REL)
        return;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR) && header.sh_addr)
            move_unwind_table(elf, header.sh_addr);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA)
            relocate(elf, section, &header);
}

static void drop_contents(struct jit_image *image)
{
    kept_bytes -= image->dwarf ? image->contents.size : 0;
    dwarf_end(image->dwarf);
    elf_end(image->elf);
    free(image->contents.data);
    image->dwarf = NULL;
    image->elf = NULL;
    image->contents = (struct bytes){0};
}

struct jit_image jit_image_read(struct bytes contents)
{
    elf_version(EV_CURRENT);
    struct jit_image image = {.elf = elf_memory((char *)contents.data, contents.size),
                              .contents = contents};
    if (elf64_getehdr(image.elf))
        read_sections(&image);
    if (image.functions.count)
        image.rules = jit_rules_read(image.elf, &image.functions);
    GElf_Shdr header;
    if (image.functions.count && kept_bytes + contents.size <= MOST_KEPT_BYTES &&
        elf_file_section(image.elf, ".debug_info", &header))
        image.dwarf = dwarf_begin_elf(image.elf, DWARF_C_READ, NULL);
    if (image.dwarf)
        kept_bytes += contents.size;
    else
        drop_contents(&image);
    return image;
}

void jit_image_free(struct jit_image *image)
{
    drop_contents(image);
    free(image->functions.items);
    free(image->names.data);
    free(image->rules.items);
}

static bool is_function(Dwarf_Die *die)
{
    return dwarf_tag(die) == DW_TAG_subprogram || dwarf_tag(die) == DW_TAG_inlined_subroutine;
}

/* Replaces `die` by the function nearest below it that holds the address. */
static bool descend_to_function(Dwarf_Die *die, uint64_t address, int levels_left)
{
    Dwarf_Die child;
    for (int status = levels_left ? dwarf_child(die, &child) : 1; status == 0;
         status = dwarf_siblingof(&child, &child)) {
        Dwarf_Die found = child;
        if (is_function(&child) ? dwarf_haspc(&child, address) > 0
                                : descend_to_function(&found, address, levels_left - 1)) {
            *die = found;
            return true;
        }
    }
    return false;
}

/* Code that was inlined gets the line of its outermost call, which is in the function's own file.
 */
static void find_lines(Dwarf *dwarf, uint64_t address, struct frame_name *frame)
{
    enum { MOST_LEVELS = 16 };
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;) {
        Dwarf_Die function = unit;
        int first_line = 0, line = 0;
        if (!descend_to_function(&function, address, MOST_LEVELS) || !dwarf_decl_file(&function))
            continue;
        frame->file = dwarf_decl_file(&function);
        dwarf_decl_line(&function, &first_line);
        Dwarf_Attribute attribute;
        Dwarf_Word call_line = 0;
        if (descend_to_function(&function, address, MOST_LEVELS))
            dwarf_formudata(dwarf_attr(&function, DW_AT_call_line, &attribute), &call_line);
        else
            dwarf_lineno(dwarf_getsrc_die(&unit, address), &line);
        frame->first_line = first_line;
        frame->line = call_line ? call_line : (Dwarf_Word)line;
        return;
    }
}

uint64_t jit_image_frame(const struct jit_image *image, struct shm *shm, uint64_t address)
{
    const struct span *function = spans_find(&image->functions, address);
    if (!function)
        return 0;
    struct frame_name frame = {NAMED_GENERATED, (const char *)image->names.data + function->value,
                               .file = ""};
    /* A frame's key has no room for the highest bit of an address. */
    for (uint64_t top = 0; image->dwarf && top <= 1 && !*frame.file; top++)
        find_lines(image->dwarf, address | top << FRAME_ADDRESS_BITS, &frame);
    return named_frame_key(shm, &frame);
}
