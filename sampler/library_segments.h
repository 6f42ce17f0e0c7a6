/* The program headers of a loaded module. */
#pragma once

#include <link.h>

/* The program header of this type that holds `address`, or any if that is NULL. NULL if there is
 * none, or if the library is not linked for address 0. */
const ElfW(Phdr) *
    library_segment(const struct link_map *map, ElfW(Word) type, const void *address);
