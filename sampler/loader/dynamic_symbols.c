#include "sampler/loader/dynamic_symbols.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/table.h"
#include "sampler/loader/library_segments.h"
#include "unwind/arch/arch.h"

enum { VERSION_HIDDEN = 0x8000 };

/* The words at the start of a DT_GNU_HASH table. */
enum { HASH_BUCKETS, HASH_FIRST_SYMBOL, HASH_BLOOM_WORDS, HASH_HEADER_WORDS = 4 };
/* And of a DT_HASH table, whose first is the same. */
enum { SYSV_HEADER_WORDS = 2 };

struct dynamic_symbols dynamic_symbols_of(const struct link_map *map)
{
    struct dynamic_symbols table = {.bias = map->l_addr};
    for (const ElfW(Dyn) *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        /* The loader has added the bias already, unless the section is read-only. */
        ElfW(Addr) address = entry->d_un.d_ptr;
        bool is_relocated = library_segment(map, PT_LOAD, (void *)address);
        void *pointer = (void *)(is_relocated ? address : address + map->l_addr);
        if (entry->d_tag == DT_SYMTAB)
            table.symbols = pointer;
        else if (entry->d_tag == DT_STRTAB)
            table.names = pointer;
        else if (entry->d_tag == DT_GNU_HASH)
            table.gnu_hash = pointer;
        else if (entry->d_tag == DT_HASH)
            table.sysv_hash = pointer;
        else if (entry->d_tag == DT_VERSYM)
            table.versions = pointer;
        else if (entry->d_tag == DT_RELA || entry->d_tag == DT_JMPREL)
            table.relocations[entry->d_tag == DT_RELA].first = pointer;
        else if (entry->d_tag == DT_RELASZ || entry->d_tag == DT_PLTRELSZ)
            table.relocations[entry->d_tag == DT_RELASZ].bytes = entry->d_un.d_val;
        else if (entry->d_tag == DT_FLAGS)
            table.uses_static_tls = entry->d_un.d_val & DF_STATIC_TLS;
    }
    return table;
}

bool dynamic_symbols_unlock(const struct link_map *map, const struct dynamic_symbols *table,
                            bool unlocked)
{
    const ElfW(Phdr) *segment = library_segment(map, PT_LOAD, table->symbols);
    if (!segment)
        return false;
    size_t lead = segment->p_vaddr % getpagesize();
    int protection = PROT_READ | (unlocked || (segment->p_flags & PF_W) ? PROT_WRITE : 0) |
                     (segment->p_flags & PF_X ? PROT_EXEC : 0);
    return mprotect((char *)map->l_addr + segment->p_vaddr - lead, lead + segment->p_memsz,
                    protection) == 0;
}

static void store_import(const struct link_map *map, void **slot, void *target)
{
    uintptr_t page_size = getpagesize(), page = (uintptr_t)slot / page_size * page_size;
    /* The loader protects only the whole pages of that segment. */
    const ElfW(Phdr) *relro = library_segment(map, PT_GNU_RELRO, slot);
    bool is_protected = relro && page + page_size <= map->l_addr + relro->p_vaddr + relro->p_memsz;
    if (mprotect((void *)page, page_size, PROT_READ | PROT_WRITE) != 0)
        return;
    *slot = target;
    if (is_protected)
        mprotect((void *)page, page_size, PROT_READ);
}

/* Also a pointer among the module's data, such as a table of allocation functions. */
static bool binds_function(const struct link_map *map, const ElfW(Rela) * relocation)
{
    unsigned type = ELF64_R_TYPE(relocation->r_info);
    if (type != ARCH_POINTER_RELOCATION || relocation->r_offset % sizeof(void *))
        return arch_relocation_binds_function(type);
    const ElfW(Phdr) *segment =
        library_segment(map, PT_LOAD, (void *)(map->l_addr + relocation->r_offset));
    return segment && (segment->p_flags & (PF_W | PF_X)) == PF_W;
}

void dynamic_symbols_rebind(const struct link_map *map,
                            void *(*replace)(void *target, const char *symbol))
{
    struct dynamic_symbols table = dynamic_symbols_of(map);
    TABLE_EACH (list, table.relocations)
        for (size_t i = 0; list->first && i < list->bytes / sizeof *list->first; i++) {
            void **slot = (void **)(map->l_addr + list->first[i].r_offset);
            const ElfW(Sym) *symbol = &table.symbols[ELF64_R_SYM(list->first[i].r_info)];
            void *target = binds_function(map, &list->first[i])
                               ? replace(*slot, table.names + symbol->st_name)
                               : NULL;
            if (target)
                store_import(map, slot, target);
        }
}

/* Each gives the symbol behind `after` in the chain of `name`, or its first for 0; 0 at the end. */
static uint32_t next_in_gnu_chain(const uint32_t *header, const char *name, uint32_t after)
{
    const uint32_t *buckets = (const uint32_t *)((const ElfW(Addr) *)(header + HASH_HEADER_WORDS) +
                                                 header[HASH_BLOOM_WORDS]);
    const uint32_t *chains = buckets + header[HASH_BUCKETS];
    if (after)
        return chains[after - header[HASH_FIRST_SYMBOL]] & 1 ? 0 : after + 1;
    uint32_t hash = 5381;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    return buckets[hash % header[HASH_BUCKETS]];
}

static uint32_t next_in_sysv_chain(const uint32_t *header, const char *name, uint32_t after)
{
    const uint32_t *buckets = header + SYSV_HEADER_WORDS, *chains = buckets + header[HASH_BUCKETS];
    if (after)
        return chains[after];
    uint32_t hash = 0;
    for (const char *at = name; *at; at++) {
        hash = (hash << 4) + (unsigned char)*at;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    return buckets[hash % header[HASH_BUCKETS]];
}

/* The index of the next definition of `name` behind `after`, or 0. */
static uint32_t next_definition(const struct dynamic_symbols *table, const char *name,
                                uint32_t after)
{
    const uint32_t *header = table->gnu_hash ? table->gnu_hash : table->sysv_hash;
    if (!header || !header[HASH_BUCKETS] || !table->symbols || !table->names)
        return 0;
    __auto_type next = table->gnu_hash ? next_in_gnu_chain : next_in_sysv_chain;
    for (uint32_t index = after; (index = next(header, name, index));) {
        const ElfW(Sym) *symbol = &table->symbols[index];
        if (symbol->st_shndx != SHN_UNDEF && strcmp(table->names + symbol->st_name, name) == 0)
            return index;
    }
    return 0;
}

static const ElfW(Sym) *
    definition(const struct dynamic_symbols *table, const char *name, bool is_old)
{
    for (uint32_t index = 0; (index = next_definition(table, name, index));)
        if (is_old == (table->versions && (table->versions[index] & VERSION_HIDDEN)))
            return &table->symbols[index];
    return NULL;
}

static void *address_of(const struct dynamic_symbols *table, const ElfW(Sym) * symbol)
{
    if (!symbol || ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
        return NULL;
    return (void *)(table->bias + symbol->st_value);
}

void *dynamic_symbols_find(const struct dynamic_symbols *table, const char *name)
{
    return address_of(table, definition(table, name, false));
}

void *dynamic_symbols_find_old(const struct dynamic_symbols *table, const char *name)
{
    return address_of(table, definition(table, name, true));
}

size_t dynamic_symbols_size(const struct dynamic_symbols *table, const char *name)
{
    const ElfW(Sym) *symbol = definition(table, name, false);
    return symbol ? symbol->st_size : 0;
}

void *dynamic_symbols_next(const struct dynamic_symbols *table, const char *name, uint32_t *cursor)
{
    void *found = NULL;
    while (!found && (*cursor = next_definition(table, name, *cursor)))
        found = address_of(table, &table->symbols[*cursor]);
    return found;
}

void dynamic_symbols_replace(const struct dynamic_symbols *table, const char *name,
                             const void *original, void *replacement)
{
    for (uint32_t index = 0; original && (index = next_definition(table, name, index));)
        if (table->bias + table->symbols[index].st_value == (ElfW(Addr))original)
            table->symbols[index].st_value = (ElfW(Addr))replacement - table->bias;
}

void dynamic_symbols_redirect(const struct dynamic_symbols *table, const char *name,
                              void *replacement)
{
    dynamic_symbols_replace(table, name, dynamic_symbols_find(table, name), replacement);
}

bool dynamic_symbols_imports_tls(const struct dynamic_symbols *user,
                                 const struct dynamic_symbols *owner)
{
    TABLE_EACH (list, user->relocations)
        for (size_t i = 0; list->first && i < list->bytes / sizeof *list->first; i++) {
            const ElfW(Sym) *symbol = &user->symbols[ELF64_R_SYM(list->first[i].r_info)];
            if (ELF64_ST_TYPE(symbol->st_info) == STT_TLS && symbol->st_shndx == SHN_UNDEF &&
                definition(owner, user->names + symbol->st_name, false))
                return true;
        }
    return false;
}
