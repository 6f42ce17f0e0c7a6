/* Finds separate debug files where gdb does, on this machine only: never over the network. The
 * debug folders are those in PRUN_DEBUG_PATH, and /usr/lib/debug. A file is used only if it is of
 * the same build. libdwfl has such a search too, but it ends by asking the debuginfod servers. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

/* Both are NULL if there is none. */
struct debug_file {
    Elf *elf;
    char *path;
};

/* By build id, by debug link, or in a debuginfod client's cache. One with DWARF is preferred.
 * `path` is where the module lay when it ran. */
struct debug_file debug_file_of_module(Elf *module, const char *path);

/* dwz moves what several files have in common into a supplementary file. `path` is that of the file
 * that `dwarf` was read from. */
bool dwarf_needs_supplement(Dwarf *dwarf);
struct debug_file debug_file_of_supplement(Dwarf *dwarf, const char *path);

/* The module's package of split DWARF (.dwp), or NULL. It has no build id: its units are checked
 * one by one. `dwarf_path` is the file with the module's own DWARF. */
Elf *debug_file_of_split_units(const char *module_path, const char *dwarf_path);

/* The symbols that a stripped file keeps in its section .gnu_debugdata ("MiniDebugInfo"). It has
 * no path. */
struct debug_file debug_file_embedded(Elf *module);

void debug_file_close(struct debug_file *file);
