/* A module's extract has these private sections in place of ELF's tables of symbols, relocations
 * and unwinding. They hold only what names need, in an order that compresses far better. */
#pragma once

#include <gelf.h>

#include "base/bytes.h"
#include "base/support.h"

/* The sections' types. A slot is one of the global offset table, and its kind is the relocation's.
 * The functions are those that have an unwind table. */
#define PACKED_SYMBOLS (SHT_LOUSER + 1)
#define PACKED_SLOTS (SHT_LOUSER + 2)
#define PACKED_FUNCTIONS (SHT_LOUSER + 3)

/* A symbol's kind is its st_info, this flag, and its section's number. */
enum { PACKED_IS_DYNAMIC = 1 << 8, PACKED_SECTION_SHIFT = 9 };

struct packed_entry {
    uint64_t address;
    uint64_t size;
    uint64_t kind;
    const char *name; /* borrowed from the ELF file */
};

typedef ARRAY(struct packed_entry) packed_list;

/* Makes that section's contents from a whole module. */
struct bytes packed_table_make(Elf *elf, uint32_t type);

/* Empty unless `elf` is an extract. Free the items. */
packed_list packed_table_read(Elf *elf, uint32_t type);

/* The relocations that name a function, of an extract or of a whole module. Given a machine, it
 * may leave out those that fill no slot. Free the items. */
struct machine;
packed_list packed_slots_of(Elf *elf, const struct machine *machine);
