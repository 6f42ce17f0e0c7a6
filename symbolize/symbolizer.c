#include "symbolize/symbolizer.h"

#include <inttypes.h>

#include "symbolize/debug_file.h"
#include "symbolize/demangle.h"
#include "symbolize/dwarf_index.h"
#include "symbolize/eh_frame.h"
#include "symbolize/machine_code.h"

struct symbolizer {
    Elf *elf;
    char *path;
    span_list functions;
    struct symbol_table symbols;
    struct dwarf_index *dwarf;
    bool sought_debug_file;
    Elf *debug_file;
    struct symbol_table debug_symbols;
};

static Elf *debug_file_of(struct symbolizer *symbolizer)
{
    if (!symbolizer->sought_debug_file) {
        symbolizer->sought_debug_file = true;
        symbolizer->debug_file = debug_file_open(symbolizer->elf, symbolizer->path);
        if (symbolizer->debug_file)
            symbolizer->debug_symbols =
                symbol_table_read(symbolizer->debug_file, &symbolizer->functions);
    }
    return symbolizer->debug_file;
}

struct symbolizer *symbolizer_open(Elf *elf, const char *path, bool wants_source)
{
    struct symbolizer *symbolizer = xcalloc(1, sizeof *symbolizer);
    symbolizer->elf = elf;
    symbolizer->path = xstrdup(path);
    symbolizer->functions = eh_frame_functions(elf);
    symbolizer->symbols = symbol_table_read(elf, &symbolizer->functions);
    if (wants_source && !(symbolizer->dwarf = dwarf_index_open(elf)))
        symbolizer->dwarf = dwarf_index_open(debug_file_of(symbolizer));
    return symbolizer;
}

void symbolizer_close(struct symbolizer *symbolizer)
{
    if (!symbolizer)
        return;
    dwarf_index_close(symbolizer->dwarf);
    symbol_table_free(&symbolizer->symbols);
    symbol_table_free(&symbolizer->debug_symbols);
    elf_end(symbolizer->debug_file);
    elf_end(symbolizer->elf);
    free(symbolizer->functions.items);
    free(symbolizer->path);
    free(symbolizer);
}

static char *symbol_name(struct symbolizer *symbolizer, uint64_t address)
{
    const struct symbol *symbol = symbol_table_find(&symbolizer->symbols, address);
    if (!symbol && debug_file_of(symbolizer))
        symbol = symbol_table_find(&symbolizer->debug_symbols, address);
    if (!symbol)
        return NULL;
    char *name = demangle(symbol->name);
    return symbol->is_stub ? reconcat(name, name, "@plt", NULL) : name;
}

/* Code that has no unwind table either is named after the gap that it lies in. */
static uint64_t start_of_unnamed(const struct symbolizer *symbolizer, uint64_t address)
{
    const struct span *function = spans_before(&symbolizer->functions, address);
    const struct span *symbol = spans_before(&symbolizer->symbols.spans, address);
    if (function && address < function->end)
        return function->start;
    return MAX(function ? function->end : 0, symbol ? symbol->end : 0);
}

source_frames symbolizer_describe(struct symbolizer *symbolizer, uint64_t address)
{
    source_frames frames = {0};
    AUTO_FREE char *name = symbol_name(symbolizer, address);
    if (symbolizer->dwarf)
        dwarf_index_describe(symbolizer->dwarf, address, name, &frames);
    if (!frames.count)
        ARRAY_ADD(frames)->name = name ? xstrdup(name)
                                       : formatted("%s+0x%" PRIx64, file_name(symbolizer->path),
                                                   start_of_unnamed(symbolizer, address));
    uint64_t target = machine_code_call_target(symbolizer->elf, address);
    const struct symbol *callee = symbol_table_find(&symbolizer->symbols, target);
    if (callee && callee->is_stub && callee->start == target)
        frames.items[frames.count - 1].callee = demangle(callee->name);
    return frames;
}
