#include "symbolize/packed_tables.h"

#include "base/map.h"
#include "base/words.h"
#include "format/encoding.h"
#include "symbolize/eh_frame.h"
#include "symbolize/instructions.h"

enum { COLUMN_GAPS, COLUMN_SIZES, COLUMN_KINDS, COLUMN_NAMES, COLUMNS };

static Elf_Scn *next_of_type(Elf *elf, Elf_Scn *section, uint32_t type, GElf_Shdr *header)
{
    while ((section = elf_nextscn(elf, section)))
        if (gelf_getshdr(section, header) && header->sh_type == type)
            return section;
    return NULL;
}

static int compare_addresses(const void *left, const void *right)
{
    const struct packed_entry *a = left, *b = right;
    return a->address != b->address ? COMPARE(a->address, b->address) : strcmp(a->name, b->name);
}

static void sort_from(packed_list *list, size_t first)
{
    if (first < list->count)
        qsort(list->items + first, list->count - first, sizeof *list->items, compare_addresses);
}

/* Each file's local symbols must stay behind its name, and before the global ones. */
static void list_symbols(Elf *elf, uint32_t table, struct map *seen, packed_list *list)
{
    GElf_Shdr header = {0};
    GElf_Sym symbol;
    Elf_Data *data = elf_getdata(next_of_type(elf, NULL, table, &header), NULL);
    size_t first_unsorted = list->count;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        unsigned type = GELF_ST_TYPE(symbol.st_info);
        bool is_code = symbol.st_shndx != SHN_UNDEF &&
                       (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE);
        if (type == STT_FILE || (unsigned)i == header.sh_info) {
            sort_from(list, first_unsorted);
            first_unsorted = list->count + (type == STT_FILE);
        }
        const char *name =
            is_code || type == STT_FILE ? elf_strptr(elf, header.sh_link, symbol.st_name) : NULL;
        bool is_dynamic = table == SHT_DYNSYM;
        if (name && !((*map_at(seen, 0, hash_text(symbol.st_value + 1, name)))++ && is_dynamic))
            *ARRAY_ADD(*list) =
                (struct packed_entry){symbol.st_value, symbol.st_size,
                                      symbol.st_info | (is_dynamic ? PACKED_IS_DYNAMIC : 0) |
                                          (uint64_t)symbol.st_shndx << PACKED_SECTION_SHIFT,
                                      name};
    }
    sort_from(list, first_unsorted);
}

packed_list packed_slots_of(Elf *elf, const struct machine *machine)
{
    packed_list slots = packed_table_read(elf, PACKED_SLOTS);
    GElf_Shdr header, symbols_header;
    for (Elf_Scn *section = NULL; (section = next_of_type(elf, section, SHT_RELA, &header));) {
        if (!gelf_getshdr(elf_getscn(elf, header.sh_link), &symbols_header))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        Elf_Data *symbols = elf_getdata(elf_getscn(elf, header.sh_link), NULL);
        GElf_Rela relocation;
        GElf_Sym symbol;
        for (int i = 0; (header.sh_flags & SHF_ALLOC) && gelf_getrela(data, i, &relocation); i++) {
            /* Most of a C++ library's relocations fill virtual tables, which no stub reads. */
            if (machine && !machine_relocates_slot(machine, GELF_R_TYPE(relocation.r_info)))
                continue;
            int number = (int)GELF_R_SYM(relocation.r_info);
            const char *name = number && gelf_getsym(symbols, number, &symbol) &&
                                       GELF_ST_TYPE(symbol.st_info) != STT_OBJECT
                                   ? elf_strptr(elf, symbols_header.sh_link, symbol.st_name)
                                   : NULL;
            if (name)
                *ARRAY_ADD(slots) = (struct packed_entry){relocation.r_offset, 0,
                                                          GELF_R_TYPE(relocation.r_info), name};
        }
    }
    return slots;
}

static packed_list list_entries(Elf *elf, uint32_t type)
{
    packed_list list = {0};
    if (type == PACKED_SLOTS)
        return packed_slots_of(elf, NULL);
    if (type == PACKED_SYMBOLS) {
        struct map seen = {0};
        list_symbols(elf, SHT_SYMTAB, &seen, &list);
        list_symbols(elf, SHT_DYNSYM, &seen, &list);
        map_free(&seen);
        return list;
    }
    span_list functions = eh_frame_functions(elf);
    ARRAY_EACH (function, functions)
        *ARRAY_ADD(list) =
            (struct packed_entry){function->start, function->end - function->start, 0, ""};
    free(functions.items);
    return list;
}

struct bytes packed_table_make(Elf *elf, uint32_t type)
{
    packed_list list = list_entries(elf, type);
    struct bytes columns[COLUMNS] = {{0}}, table = {0};
    uint64_t end = 0;
    ARRAY_EACH (entry, list) {
        bytes_put_signed(&columns[COLUMN_GAPS], (int64_t)(entry->address - end));
        bytes_put_number(&columns[COLUMN_SIZES], entry->size);
        bytes_put_number(&columns[COLUMN_KINDS], entry->kind);
        bytes_append(&columns[COLUMN_NAMES], entry->name, strlen(entry->name) + 1);
        end = entry->address + entry->size;
    }
    TABLE_EACH (column, columns) {
        bytes_put_block(&table, column);
        bytes_free(column);
    }
    free(list.items);
    return table;
}

packed_list packed_table_read(Elf *elf, uint32_t type)
{
    packed_list list = {0};
    GElf_Shdr header;
    Elf_Data *data = elf_rawdata(next_of_type(elf, NULL, type, &header), NULL);
    if (!data || !data->d_buf)
        return list;
    struct reader in = reader_of(&(struct bytes){data->d_buf, data->d_size, 0}), columns[COLUMNS];
    TABLE_EACH (column, columns)
        *column = read_block(&in);
    struct reader *names = &columns[COLUMN_NAMES];
    for (uint64_t end = 0; reader_has_more(names) && !names->end[-1];) {
        struct packed_entry *entry = ARRAY_ADD(list);
        entry->address = end + (uint64_t)read_signed(&columns[COLUMN_GAPS]);
        entry->size = read_number(&columns[COLUMN_SIZES]);
        entry->kind = read_number(&columns[COLUMN_KINDS]);
        entry->name = (const char *)names->at;
        names->at += strlen(entry->name) + 1;
        end = entry->address + entry->size;
    }
    return list;
}
