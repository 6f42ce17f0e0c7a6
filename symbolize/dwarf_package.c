#include "symbolize/dwarf_package.h"

#include <dwarf.h>
#include <sys/mman.h>

#include "base/support.h"
#include "symbolize/elf_file.h"

/* The sections that names need, and their numbers in the index. All units share the strings. */
static const struct {
    const char *name;
    uint32_t id;
    uint32_t least_version;
} parts[] = {
    {".debug_info.dwo", 1, 2},        {".debug_abbrev.dwo", 3, 2},   {".debug_line.dwo", 4, 2},
    {".debug_str_offsets.dwo", 6, 2}, {".debug_rnglists.dwo", 8, 5}, {".debug_str.dwo", 0, 2},
};

/* The start of an ELF file whose sections are one unit's stretches of the parts that follow. */
struct image_head {
    Elf64_Ehdr file;
    Elf64_Shdr no_section, name_section, sections[COUNT_OF(parts)];
    char names[COUNT_OF(parts)][32];
};

/* The section .debug_cu_index starts so. Its tables follow: each slot's unit id and row number, a
 * row of section numbers, each unit's row of offsets, and each unit's row of sizes. */
struct index_header {
    uint32_t version, columns, units, slots;
};

struct dwarf_package {
    Elf *elf;
    struct index_header header;
    const unsigned char *tables;
    int image;
    struct image_head whole; /* with the parts at their full lengths */
};

static bool read_index(struct dwarf_package *package)
{
    enum { MOST_COLUMNS = 16 };
    const Elf_Data *data = elf_file_section_data(package->elf, ".debug_cu_index");
    struct index_header *header = &package->header;
    if (!data || data->d_size < sizeof *header)
        return false;
    memcpy(header, data->d_buf, sizeof *header);
    package->tables = (const unsigned char *)data->d_buf + sizeof *header;
    uint64_t words =
        3 * (uint64_t)header->slots + (1 + 2 * (uint64_t)header->units) * header->columns;
    return header->columns <= MOST_COLUMNS && 4 * words <= data->d_size - sizeof *header;
}

/* One copy serves all units, since libdw maps it and reads the headers only once. */
static bool make_image(struct dwarf_package *package)
{
    struct image_head *head = &package->whole;
    package->image = memfd_create("units", MFD_CLOEXEC);
    if (!gelf_getehdr(package->elf, &head->file) || gelf_getclass(package->elf) != ELFCLASS64)
        return false;
    head->file.e_phnum = 0;
    head->file.e_shoff = offsetof(struct image_head, no_section);
    head->file.e_shnum = 2 + COUNT_OF(parts);
    head->file.e_shstrndx = 1;
    head->name_section = (Elf64_Shdr){.sh_type = SHT_STRTAB,
                                      .sh_offset = offsetof(struct image_head, names),
                                      .sh_size = sizeof head->names};
    size_t end = sizeof *head;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const Elf_Data *data = elf_file_section_data(package->elf, parts[i].name);
        size_t size = data ? data->d_size : 0;
        snprintf(head->names[i] + 1, sizeof head->names[i] - 1, "%s", parts[i].name);
        head->sections[i] = (Elf64_Shdr){.sh_name = i * sizeof head->names[i] + 1,
                                         .sh_type = SHT_PROGBITS,
                                         .sh_offset = end,
                                         .sh_size = size};
        if (size && pwrite(package->image, data->d_buf, size, (off_t)end) != (ssize_t)size)
            return false;
        end += size;
    }
    return true;
}

struct dwarf_package *dwarf_package_open(Elf *elf)
{
    struct dwarf_package *package = xcalloc(1, sizeof *package);
    *package = (struct dwarf_package){.elf = elf, .image = -1};
    if (elf && read_index(package) && make_image(package))
        return package;
    dwarf_package_close(package);
    return NULL;
}

void dwarf_package_close(struct dwarf_package *package)
{
    if (!package)
        return;
    cleanup_close(&package->image);
    elf_end(package->elf);
    free(package);
}

static uint32_t word_at(const struct dwarf_package *package, size_t position)
{
    uint32_t word;
    memcpy(&word, package->tables + position * sizeof word, sizeof word);
    return word;
}

/* Counted from 1; 0 if the package lacks the unit, as one of another build does. */
static size_t row_of(const struct dwarf_package *package, uint64_t id)
{
    size_t slots = package->header.slots;
    for (size_t slot = 0; slot < slots; slot++)
        if (memcmp(package->tables + slot * sizeof id, &id, sizeof id) == 0) {
            uint32_t row = word_at(package, 2 * slots + slot);
            return row <= package->header.units ? row : 0;
        }
    return 0;
}

static bool select_unit(struct dwarf_package *package, size_t row)
{
    const struct index_header *index = &package->header;
    struct image_head head = package->whole;
    for (size_t column = 0; column < index->columns; column++) {
        size_t top = 3 * (size_t)index->slots + column;
        uint64_t offset = word_at(package, top + row * index->columns);
        uint64_t size = word_at(package, top + (row + index->units) * index->columns);
        for (size_t i = 0; i < COUNT_OF(parts); i++) {
            if (parts[i].id != word_at(package, top) || index->version < parts[i].least_version)
                continue;
            if (offset + size > head.sections[i].sh_size)
                return false;
            head.sections[i].sh_offset += offset;
            head.sections[i].sh_size = size;
        }
    }
    return pwrite(package->image, &head, sizeof head, 0) == sizeof head;
}

static Dwarf_Die from_own_file(Dwarf_Die *skeleton)
{
    Dwarf_Die split = {0};
    dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
    return split;
}

/* libdw opens only the file that the skeleton names. So for this one call, the module gets a table
 * of strings that has the image's path in that name's place. */
static Dwarf_Die from_image(const struct dwarf_package *package, Dwarf_Die *skeleton)
{
    enum { LONGEST_PATH = 32 };
    Dwarf_Attribute link;
    const char *name = dwarf_formstring(dwarf_attr(skeleton, DW_AT_dwo_name, &link));
    name = name ? name : dwarf_formstring(dwarf_attr(skeleton, DW_AT_GNU_dwo_name, &link));
    Elf_Data *strings =
        elf_file_section_data(dwarf_getelf(dwarf_cu_getdwarf(skeleton->cu)), ".debug_str");
    size_t place = strings ? (uintptr_t)name - (uintptr_t)strings->d_buf : 0;
    if (!strings || place >= strings->d_size)
        return from_own_file(skeleton);
    AUTO_FREE char *stand_in = xcalloc(strings->d_size + LONGEST_PATH, 1);
    snprintf(stand_in + place, LONGEST_PATH, "/proc/self/fd/%d", package->image);
    void *original = strings->d_buf;
    strings->d_buf = stand_in;
    Dwarf_Die split = from_own_file(skeleton);
    strings->d_buf = original;
    return split;
}

Dwarf_Die dwarf_split_unit(struct dwarf_package *package, Dwarf_Die *skeleton)
{
    uint64_t id = 0;
    dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL);
    size_t row = package ? row_of(package, id) : 0;
    return row && select_unit(package, row) ? from_image(package, skeleton)
                                            : from_own_file(skeleton);
}
