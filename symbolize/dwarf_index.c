#include "symbolize/dwarf_index.h"

#include <dwarf.h>

#include "base/map.h"
#include "symbolize/dwarf_names.h"
#include "symbolize/spans.h"

enum { DEEPEST_NESTING = 256 };

struct unit {
    Dwarf_Die entry;
    bool indexed;
    ARRAY(Dwarf_Die) functions;
    span_list spans;
};

struct dwarf_index {
    Dwarf *dwarf;
    ARRAY(struct unit) units;
    span_list spans;
    /* Finding an entry's parents walks its whole unit, so that is done once for each. */
    struct map name_numbers;
    ARRAY(char *) names;
    struct map source_numbers;
    ARRAY(Dwarf_Die) sources;
};

static bool add_ranges(Dwarf_Die *entry, span_list *spans, uint64_t value)
{
    size_t before = spans->count;
    Dwarf_Addr base, start, end;
    /* Code that the linker discarded is left at address 0. */
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
        if (start && start < end)
            *ARRAY_ADD(*spans) = (struct span){start, end, value};
    return spans->count > before;
}

struct dwarf_index *dwarf_index_open(Elf *elf)
{
    Dwarf *dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
    if (!dwarf)
        return NULL;
    struct dwarf_index *index = xcalloc(1, sizeof *index);
    index->dwarf = dwarf;
    Dwarf_Die entry;
    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &entry, NULL) == 0;)
        if (entry.addr && add_ranges(&entry, &index->spans, index->units.count))
            ARRAY_ADD(index->units)->entry = entry;
    spans_sort(&index->spans);
    if (index->units.count)
        return index;
    dwarf_index_close(index);
    return NULL;
}

void dwarf_index_close(struct dwarf_index *index)
{
    if (!index)
        return;
    ARRAY_EACH (unit, index->units) {
        free(unit->functions.items);
        free(unit->spans.items);
    }
    ARRAY_EACH (name, index->names)
        free(*name);
    free(index->names.items);
    map_free(&index->name_numbers);
    free(index->sources.items);
    map_free(&index->source_numbers);
    free(index->units.items);
    free(index->spans.items);
    dwarf_end(index->dwarf);
    free(index);
}

static void index_functions_under(struct unit *unit, Dwarf_Die *parent, int depth)
{
    Dwarf_Die child;
    if (depth > DEEPEST_NESTING || dwarf_child(parent, &child) != 0)
        return;
    do {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram && add_ranges(&child, &unit->spans, unit->functions.count))
            *ARRAY_ADD(unit->functions) = child;
        if (tag != DW_TAG_inlined_subroutine)
            index_functions_under(unit, &child, depth + 1);
    } while (dwarf_siblingof(&child, &child) == 0);
}

static Dwarf_Die *find_function(struct unit *unit, uint64_t address)
{
    if (!unit->indexed) {
        uint8_t type = 0;
        Dwarf_Die split = {0};
        dwarf_cu_info(unit->entry.cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
        index_functions_under(unit, type == DW_UT_skeleton && split.addr ? &split : &unit->entry,
                              0);
        spans_sort(&unit->spans);
        unit->indexed = true;
    }
    const struct span *span = spans_find(&unit->spans, address);
    return span ? &unit->functions.items[span->value] : NULL;
}

static char *name_of(struct dwarf_index *index, Dwarf_Die *entry)
{
    Dwarf_Attribute link;
    Dwarf_Die origin = *entry;
    dwarf_formref_die(dwarf_attr(entry, DW_AT_abstract_origin, &link), &origin);
    uint32_t *number = map_at(&index->name_numbers, 0, (uintptr_t)origin.addr);
    if (!*number) {
        *ARRAY_ADD(index->names) = dwarf_function_name(&origin);
        *number = index->names.count;
    }
    const char *name = index->names.items[*number - 1];
    return name ? xstrdup(name) : NULL;
}

static Dwarf_Die *source_function_of(struct dwarf_index *index, Dwarf_Die *function)
{
    uint32_t *number = map_at(&index->source_numbers, 0, (uintptr_t)function->addr);
    if (!*number) {
        *ARRAY_ADD(index->sources) = dwarf_source_function(function);
        *number = index->sources.count;
    }
    return &index->sources.items[*number - 1];
}

static void add_frame(source_frames *frames, Dwarf_Die *function, char *name)
{
    *ARRAY_ADD(*frames) = (struct source_frame){.name = name,
                                                .file = dwarf_file_of(function, DW_AT_decl_file),
                                                .line = dwarf_number_of(function, DW_AT_decl_line)};
}

static bool add_inlined_frames(struct dwarf_index *index, Dwarf_Die *scope, uint64_t address,
                               source_frames *frames, int depth)
{
    Dwarf_Die child;
    if (depth > DEEPEST_NESTING || dwarf_child(scope, &child) != 0)
        return false;
    do {
        int tag = dwarf_tag(&child);
        /* A block need not state its extent, so blocks are always searched. */
        if (tag == DW_TAG_lexical_block &&
            add_inlined_frames(index, &child, address, frames, depth + 1))
            return true;
        if (tag != DW_TAG_inlined_subroutine || dwarf_haspc(&child, address) <= 0)
            continue;
        char *name = name_of(index, &child);
        if (name) {
            struct source_frame *caller = &frames->items[frames->count - 1];
            caller->at_file = dwarf_file_of(&child, DW_AT_call_file);
            caller->at_line = dwarf_number_of(&child, DW_AT_call_line);
            add_frame(frames, &child, name);
        }
        add_inlined_frames(index, &child, address, frames, depth + 1);
        return true;
    } while (dwarf_siblingof(&child, &child) == 0);
    return false;
}

void dwarf_index_describe(struct dwarf_index *index, uint64_t address, const char *symbol_name,
                          source_frames *frames)
{
    const struct span *span = spans_find(&index->spans, address);
    struct unit *unit = span ? &index->units.items[span->value] : NULL;
    Dwarf_Die *function = unit ? find_function(unit, address) : NULL;
    if (!function)
        return;
    Dwarf_Die *source = source_function_of(index, function);
    char *name = symbol_name && dwarf_name_is_symbols(source) ? xstrdup(symbol_name)
                                                              : name_of(index, source);
    if (!name)
        return;
    add_frame(frames, source, name);
    add_inlined_frames(index, function, address, frames, 0);

    Dwarf_Line *line = dwarf_getsrc_die(&unit->entry, address);
    int number;
    if (dwarf_lineno(line, &number) == 0) {
        struct source_frame *innermost = &frames->items[frames->count - 1];
        innermost->at_file = dwarf_absolute_path(&unit->entry, dwarf_linesrc(line, NULL, NULL));
        innermost->at_line = number;
    }
}
