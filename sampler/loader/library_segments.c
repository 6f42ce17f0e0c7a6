#include "sampler/loader/library_segments.h"

#include <sys/auxv.h>

#include "unwind/code_map.h"

/* Every glibc's link_map is larger, and has the record within this. */
enum { SEARCHED_BYTES = 1024 };

static size_t record_offset;

static int find_record(struct dl_phdr_info *module, size_t size, void *own)
{
    (void)size;
    if (module->dlpi_addr != ((const struct link_map *)own)->l_addr)
        return 0;
    for (size_t offset = sizeof(struct link_map); !record_offset && offset < SEARCHED_BYTES;
         offset += sizeof(void *)) {
        const struct header_record *record = (const void *)((const char *)own + offset);
        if (record->headers == module->dlpi_phdr && record->count == module->dlpi_phnum)
            record_offset = offset;
    }
    return 1;
}

void library_segments_start(const struct link_map *own)
{
    dl_iterate_phdr(find_record, (void *)own);
}

const struct header_record *library_header_record(const struct link_map *map)
{
    return record_offset ? (const void *)((const char *)map + record_offset) : NULL;
}

static struct header_record headers_of(const struct link_map *map)
{
    if (!map->l_name[0])
        return (struct header_record){(const ElfW(Phdr) *)getauxval(AT_PHDR), 0,
                                      getauxval(AT_PHNUM)};
    const struct header_record *record = library_header_record(map);
    if (record && record->headers)
        return *record;
    /* The loader's entry for itself in a further namespace has none, but it has the usual layout.
     */
    const ElfW(Ehdr) *elf = (const ElfW(Ehdr) *)map->l_addr;
    if (!own_page_is_readable(map->l_addr) || !elf_header_leads_to_program_headers(elf))
        return (struct header_record){0};
    return (struct header_record){(const ElfW(Phdr) *)(map->l_addr + elf->e_phoff), 0,
                                  elf->e_phnum};
}

const ElfW(Phdr) * library_segment(const struct link_map *map, ElfW(Word) type, const void *address)
{
    struct header_record record = headers_of(map);
    for (size_t i = 0; i < record.count; i++) {
        const ElfW(Phdr) *header = &record.headers[i];
        if (header->p_type == type &&
            (!address || (ElfW(Addr))address - map->l_addr - header->p_vaddr < header->p_memsz))
            return header;
    }
    return NULL;
}
