/* The program headers of a loaded module. They may lie anywhere in its file, or in no segment at
 * all, so the loader's own record of them is used. */
#pragma once

#include <link.h>

/* Three members in the private part of a link_map: l_phdr, l_entry and l_phnum. */
struct header_record {
    const ElfW(Phdr) * headers;
    ElfW(Addr) entry;
    ElfW(Half) count;
};

/* Finds out where those members are, by looking for the sampler's own values in its link_map. */
void library_segments_start(const struct link_map *own);

/* Reads nothing. NULL if this loader keeps no such record. */
const struct header_record *library_header_record(const struct link_map *map);

/* The program header of this type that holds `address`, or any if that is NULL. NULL if there is
 * none. */
const ElfW(Phdr) *
    library_segment(const struct link_map *map, ElfW(Word) type, const void *address);
