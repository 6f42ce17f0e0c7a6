/* Functions, inlined calls and lines by address. libdw's own look-ups are slow, and find nothing
 * without .debug_aranges, which clang omits; so units, and a unit's functions on first use, get
 * sorted indexes. */
#pragma once

#include <elfutils/libdw.h>

#include "symbolize/debug_file.h"
#include "symbolize/source_frame.h"

struct dwarf_index;

/* NULL if the file at `path` has no DWARF that can be read. `module_path` is where the module lay
 * when it ran, and `words` keeps the frames' strings. */
struct dwarf_index *dwarf_index_open(const struct debug_file *file, const char *module_path,
                                     struct word_table *words);
void dwarf_index_close(struct dwarf_index *index);

/* `frames` starts with one frame, from the symbol table, whose name may be NULL. This completes it,
 * renames it if DWARF has a better name, and adds the inlined ones. Returns false if a split or
 * supplementary file is missing, so that only the line is known. */
bool dwarf_index_describe(struct dwarf_index *index, uint64_t address, source_frames *frames);

/* The entries that hold an address. Either may be NULL. */
struct dwarf_scope {
    Dwarf_Die *unit;
    Dwarf_Die *function;
    bool is_whole; /* no split or supplementary file is missing */
};

struct dwarf_scope dwarf_index_scope(struct dwarf_index *index, uint64_t address);
