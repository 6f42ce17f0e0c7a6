/* From an address in one module to functions, files, lines and loops. */
#pragma once

#include <gelf.h>

#include "symbolize/loops.h"
#include "symbolize/source_frame.h"

/* What names come from, the poorest first. Caches of names store these numbers. */
enum name_detail {
    DETAIL_UNKNOWN,
    DETAIL_OWN_SYMBOLS,
    DETAIL_DEBUG_SYMBOLS, /* a separate debug file's */
    DETAIL_PARTIAL_DWARF, /* without a split or supplementary file that it needs */
    DETAIL_DWARF,
};

struct symbolizer;

struct symbolizer_input {
    Elf *elf;                 /* is taken over */
    const char *elf_path;     /* where that was opened; NULL if it was unpacked */
    const char *path;         /* where the module lay when it ran */
    bool wants_source;        /* without it, DWARF is not read */
    struct word_table *words; /* keeps the frames' strings */
};

/* Quick: it only looks for the debug file, and reads the tables at the first address. */
struct symbolizer *symbolizer_open(const struct symbolizer_input *input);
void symbolizer_close(struct symbolizer *symbolizer);

/* The most that the files at hand may give. */
enum name_detail symbolizer_detail(const struct symbolizer *symbolizer);

/* At least one frame; the caller frees the array. Code without a name is "MODULE+0xSTART", after
 * the start of its function. `detail` is set to what there was to go by. */
source_frames symbolizer_describe(struct symbolizer *symbolizer, uint64_t address,
                                  enum name_detail *detail);
/* The loops of the function at the address. The caller frees them. */
struct function_loops symbolizer_loops(struct symbolizer *symbolizer, uint64_t address,
                                       enum name_detail *detail);
