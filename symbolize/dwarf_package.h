/* A package (.dwp) holds the split DWARF of all of a module's units. libdw reads packages only from
 * elfutils 0.191 on, and only beside the module, so each unit is shown to it as a .dwo file. */
#pragma once

#include <elfutils/libdw.h>

struct dwarf_package;

/* Takes `elf` over. NULL if that is NULL or no package. */
struct dwarf_package *dwarf_package_open(Elf *elf);
void dwarf_package_close(struct dwarf_package *package);

/* The split unit that belongs to a skeleton: from the package, which may be NULL, or else from its
 * own file. Its `addr` is NULL if neither has it. */
Dwarf_Die dwarf_split_unit(struct dwarf_package *package, Dwarf_Die *skeleton);
