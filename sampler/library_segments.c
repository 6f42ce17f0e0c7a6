#include "sampler/library_segments.h"

#include <string.h>
#include <sys/auxv.h>

#include "sampler/unwind/memory.h"

const ElfW(Phdr) * library_segment(const struct link_map *map, ElfW(Word) type, const void *address)
{
    const ElfW(Phdr) *headers = (const ElfW(Phdr) *)getauxval(AT_PHDR);
    size_t count = getauxval(AT_PHNUM);
    if (map->l_name[0]) {
        const ElfW(Ehdr) *elf = (const ElfW(Ehdr) *)map->l_addr;
        if (!own_page_is_readable(map->l_addr) || memcmp(elf->e_ident, ELFMAG, SELFMAG) != 0)
            return NULL;
        headers = (const ElfW(Phdr) *)(map->l_addr + elf->e_phoff);
        count = elf->e_phnum;
    }
    for (const ElfW(Phdr) *header = headers; header < headers + count; header++)
        if (header->p_type == type &&
            (!address || (ElfW(Addr))address - map->l_addr - header->p_vaddr < header->p_memsz))
            return header;
    return NULL;
}
