/* What reports need of a module, as a smaller ELF file under gzip: its functions' names and
 * extents, and of the user's own code the DWARF and the instructions. Data are left out. The same
 * extract serves every rank, whatever it has sampled. */
#pragma once

#include <gelf.h>
#include <stdbool.h>

/* False for a module that is small, or has no sections to choose from. */
bool module_wants_extract(Elf *elf);

/* `elf` was opened from `from`. `path` tells which library it is. */
bool module_extract_write(Elf *elf, int from, const char *path, int to);
