#include "symbolize/symbolizer.h"

#include <inttypes.h>

#include "symbolize/debug_file.h"
#include "symbolize/demangle.h"
#include "symbolize/dwarf_index.h"
#include "symbolize/eh_frame.h"
#include "symbolize/elf_file.h"
#include "symbolize/machine_code.h"
#include "symbolize/packed_tables.h"
#include "symbolize/symbol_names.h"

/* The files that may hold a module's symbols, in the order in which they are asked. */
enum { OWN_FILE, DEBUG_FILE, EMBEDDED_FILE, FILE_COUNT };

struct symbolizer {
    char *path;
    bool wants_source;
    struct word_table *words;
    struct debug_file files[FILE_COUNT];
    struct symbol_names symbols[FILE_COUNT]; /* each is read when it is first needed */
    bool is_loaded;
    span_list functions;
    uint64_t main_start;
    struct dwarf_index *dwarf;
};

struct symbolizer *symbolizer_open(const struct symbolizer_input *input)
{
    struct symbolizer *symbolizer = xcalloc(1, sizeof *symbolizer);
    symbolizer->path = xstrdup(input->path);
    symbolizer->wants_source = input->wants_source;
    symbolizer->words = input->words;
    symbolizer->files[OWN_FILE] =
        (struct debug_file){input->elf, input->elf_path ? xstrdup(input->elf_path) : NULL};
    symbolizer->files[DEBUG_FILE] = debug_file_of_module(input->elf, input->path);
    return symbolizer;
}

void symbolizer_close(struct symbolizer *symbolizer)
{
    if (!symbolizer)
        return;
    dwarf_index_close(symbolizer->dwarf);
    for (int i = 0; i < FILE_COUNT; i++) {
        symbol_names_free(&symbolizer->symbols[i]);
        debug_file_close(&symbolizer->files[i]);
    }
    free(symbolizer->functions.items);
    free(symbolizer->path);
    free(symbolizer);
}

enum name_detail symbolizer_detail(const struct symbolizer *symbolizer)
{
    Elf *debug_file = symbolizer->files[DEBUG_FILE].elf;
    if (symbolizer->wants_source &&
        (elf_has_dwarf(symbolizer->files[OWN_FILE].elf) || elf_has_dwarf(debug_file)))
        return DETAIL_DWARF;
    return debug_file ? DETAIL_DEBUG_SYMBOLS : DETAIL_OWN_SYMBOLS;
}

static void load(struct symbolizer *symbolizer)
{
    Elf *elf = symbolizer->files[OWN_FILE].elf;
    symbolizer->is_loaded = true;
    symbolizer->functions = eh_frame_functions(elf);
    packed_list packed = packed_table_read(elf, PACKED_FUNCTIONS);
    ARRAY_EACH (function, packed)
        *ARRAY_ADD(symbolizer->functions) =
            (struct span){function->address, function->address + function->size, 0};
    free(packed.items);
    symbolizer->main_start = machine_code_main(elf, &symbolizer->functions);
    symbolizer->files[EMBEDDED_FILE] = debug_file_embedded(elf);
    /* A stripped file may keep a little DWARF of its own, so the debug file comes first. */
    for (int i = DEBUG_FILE; symbolizer->wants_source && !symbolizer->dwarf && i >= OWN_FILE; i--)
        if (elf_has_dwarf(symbolizer->files[i].elf))
            symbolizer->dwarf =
                dwarf_index_open(&symbolizer->files[i], symbolizer->path, symbolizer->words);
}

static struct symbol_names *symbols_in(struct symbolizer *symbolizer, int file)
{
    struct symbol_names *symbols = &symbolizer->symbols[file];
    if (!symbols->words && symbolizer->files[file].elf)
        *symbols = (struct symbol_names){
            .table = symbol_table_read(symbolizer->files[file].elf, &symbolizer->functions),
            .words = symbolizer->words,
            .tells_of_folding = symbolizer->wants_source};
    return symbols;
}

/* The first table that has the address, or else the last. */
static struct symbol_names *symbols_for(struct symbolizer *symbolizer, uint64_t address)
{
    int file = OWN_FILE;
    while (file < FILE_COUNT - 1 &&
           !symbol_table_find(&symbols_in(symbolizer, file)->table, address))
        file++;
    return symbols_in(symbolizer, file);
}

/* Code that has no unwind table either is named after the gap that it lies in. */
static char *name_without_symbol(const struct symbolizer *symbolizer, uint64_t address)
{
    const struct span *function = spans_before(&symbolizer->functions, address);
    const struct span *symbol = spans_before(&symbolizer->symbols[OWN_FILE].table.spans, address);
    bool is_inside = function && address < function->end;
    if (is_inside && function->start == symbolizer->main_start)
        return xstrdup("main");
    uint64_t start =
        is_inside ? function->start : MAX(function ? function->end : 0, symbol ? symbol->end : 0);
    return formatted("%s+0x%" PRIx64, file_name(symbolizer->path), start);
}

static const char *callee_at(const struct symbolizer *symbolizer, uint64_t address)
{
    uint64_t target = machine_code_call_target(symbolizer->files[OWN_FILE].elf, address);
    const struct symbol *stub = symbol_table_find(&symbolizer->symbols[OWN_FILE].table, target);
    if (stub && stub->is_stub && stub->start == target)
        return keep_word(symbolizer->words, demangle(stub->name));
    const struct span *function = spans_find(&symbolizer->functions, target);
    return symbolizer->wants_source && function && function->start == target
               ? keep_word(symbolizer->words, formatted(LOCAL_CALLEE "%" PRIx64, target))
               : NULL;
}

source_frames symbolizer_describe(struct symbolizer *symbolizer, uint64_t address,
                                  enum name_detail *detail)
{
    if (!symbolizer->is_loaded)
        load(symbolizer);
    struct symbol_names *symbols = symbols_for(symbolizer, address);
    struct source_frame symbol = symbol_names_find(symbols, address);
    source_frames frames = {0};
    *ARRAY_ADD(frames) = symbol;
    bool is_whole = symbolizer->dwarf && dwarf_index_describe(symbolizer->dwarf, address, &frames);
    *detail = is_whole ? DETAIL_DWARF : MIN(symbolizer_detail(symbolizer), DETAIL_PARTIAL_DWARF);

    struct source_frame *outermost = &frames.items[0];
    if (symbol.name && strstr(symbol.name, FOLDED_SEPARATOR)) {
        /* DWARF describes only one of the folded functions, which may not be the one that ran. */
        outermost->name = symbol.name;
        frames.count = 1;
    }
    if (!outermost->name)
        outermost->name = keep_word(symbolizer->words, name_without_symbol(symbolizer, address));
    else if (!outermost->file && outermost->name == symbol.name)
        symbol_names_tell_apart(symbols, address, outermost);
    ARRAY_EACH (frame, frames)
        symbol_names_resolve_alias(symbols, frame);
    frames.items[frames.count - 1].callee = callee_at(symbolizer, address);
    return frames;
}

/* One unwind table covers all the stubs. */
static struct span extent_at(void *context, uint64_t address)
{
    struct symbolizer *symbolizer = context;
    const struct symbol *symbol =
        symbol_table_find(&symbols_for(symbolizer, address)->table, address);
    const struct span *function = spans_find(&symbolizer->functions, address);
    return function && !(symbol && symbol->is_stub) ? *function
           : symbol                                 ? (struct span){symbol->start, symbol->end, 0}
                                                    : (struct span){0};
}

static const char *symbol_at(void *context, uint64_t address)
{
    const struct symbol *symbol = symbol_table_find(&symbols_for(context, address)->table, address);
    return symbol && symbol->start == address ? symbol->name : NULL;
}

/* Code with neither a symbol nor an unwind table lies between its neighbours that have one. */
static struct span gap_at(struct symbolizer *symbolizer, uint64_t address)
{
    GElf_Shdr section;
    if (!elf_file_code_section(symbolizer->files[OWN_FILE].elf, address, &section))
        return (struct span){address, address, 0};
    struct span gap = {section.sh_addr, section.sh_addr + section.sh_size, 0};
    spans_narrow_gap(&symbolizer->functions, address, &gap);
    for (int file = OWN_FILE; file < FILE_COUNT; file++)
        spans_narrow_gap(&symbols_in(symbolizer, file)->table.spans, address, &gap);
    return gap;
}

struct function_loops symbolizer_loops(struct symbolizer *symbolizer, uint64_t address,
                                       enum name_detail *detail)
{
    if (!symbolizer->is_loaded)
        load(symbolizer);
    struct code_source source = {symbolizer->files[OWN_FILE].elf, symbolizer, extent_at, symbol_at};
    struct span extent = extent_at(symbolizer, address);
    struct function_loops found;
    bool is_whole = function_loops_find(&found, &source, symbolizer->dwarf,
                                        extent.end ? extent : gap_at(symbolizer, address));
    found.extent.end = MAX(found.extent.end, address + 1);
    *detail = MIN(symbolizer_detail(symbolizer), is_whole ? DETAIL_DWARF : DETAIL_PARTIAL_DWARF);
    return found;
}
