/* From an address in one module to functions, files and lines. */
#pragma once

#include <gelf.h>

#include "symbolize/source_frame.h"

struct symbolizer;

/* Takes `elf` over. `path` is where the module lay when it ran. Without `wants_source`, DWARF is
 * not read, and a separate debug file is opened only for an address that has no name. */
struct symbolizer *symbolizer_open(Elf *elf, const char *path, bool wants_source);
void symbolizer_close(struct symbolizer *symbolizer);

/* At least one frame. Code without a name is "MODULE+0xSTART", after the start of its function. */
source_frames symbolizer_describe(struct symbolizer *symbolizer, uint64_t address);
