/* Functions, inlined calls and lines by address. libdw's own look-ups are slow, and find nothing
 * without .debug_aranges, which clang omits; so units, and a unit's functions on first use, get
 * sorted indexes. */
#pragma once

#include <gelf.h>

#include "symbolize/source_frame.h"

struct dwarf_index;

/* NULL if the file has no DWARF. */
struct dwarf_index *dwarf_index_open(Elf *elf);
void dwarf_index_close(struct dwarf_index *index);

/* Adds nothing if DWARF knows no function there. `symbol_name` may be NULL; it names the outermost
 * frame unless DWARF has a better name. */
void dwarf_index_describe(struct dwarf_index *index, uint64_t address, const char *symbol_name,
                          source_frames *frames);
