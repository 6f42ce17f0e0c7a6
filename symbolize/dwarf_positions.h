/* The lines and inlined calls of many addresses in one function. It walks the function's entries
 * once, and names none of them, which dwarf_index_describe() would do for each address. */
#pragma once

#include "symbolize/dwarf_index.h"

struct source_position {
    uint32_t scope;   /* the number of the inlined call that it lies in; 0 for none */
    unsigned line;    /* 0 if unknown */
    const char *file; /* libdw's own copy: only for comparing */
};

struct inlined_call {
    struct source_position site;
    unsigned depth; /* from 1 */
};

struct located_address {
    uint64_t address;
    struct source_position position;
};

/* Fill in the addresses, rising, and leave the rest zero. Free both arrays. */
struct dwarf_positions {
    ARRAY(struct located_address) addresses;
    ARRAY(struct inlined_call) calls; /* numbered from 1 */
};

/* Returns false if a split or supplementary file is missing. */
bool dwarf_positions_find(struct dwarf_index *index, struct dwarf_positions *positions);
