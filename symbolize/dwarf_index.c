#include "symbolize/dwarf_index.h"

#include <dwarf.h>

#include "base/files.h"
#include "base/map.h"
#include "symbolize/debug_file.h"
#include "symbolize/dwarf_names.h"
#include "symbolize/dwarf_package.h"
#include "symbolize/spans.h"

enum { DEEPEST_NESTING = 256 };

struct unit {
    Dwarf_Die entry;
    bool indexed;
    bool lacks_split_file;
    ARRAY(Dwarf_Die) functions;
    span_list spans;
};

struct dwarf_index {
    Dwarf *dwarf;
    struct debug_file supplement_file;
    Dwarf *supplement;
    bool lacks_supplement;
    struct dwarf_package *package;
    struct word_table *words;
    ARRAY(struct unit) units;
    span_list spans;
    /* Naming an entry walks much of its unit, so that is done once for each. */
    struct map frame_numbers;
    source_frames frames;
    struct map origin_numbers;
    ARRAY(Dwarf_Die) origins;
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

/* libdw looks for split files (.dwo) beside the file, whose path it takes from the descriptor. That
 * is not kept, since a program can have more libraries than a process has descriptors. */
static Dwarf *open_dwarf(const char *path)
{
    AUTO_CLOSE int fd = file_open_regular(path);
    Dwarf *dwarf = fd < 0 ? NULL : dwarf_begin(fd, DWARF_C_READ);
    if (dwarf)
        elf_cntl(dwarf_getelf(dwarf), ELF_C_FDREAD);
    return dwarf;
}

static void add_supplement(struct dwarf_index *index, const char *path)
{
    index->supplement_file = debug_file_of_supplement(index->dwarf, path);
    if (index->supplement_file.elf)
        index->supplement = dwarf_begin_elf(index->supplement_file.elf, DWARF_C_READ, NULL);
    if (index->supplement)
        dwarf_setalt(index->dwarf, index->supplement);
    index->lacks_supplement = !index->supplement && dwarf_needs_supplement(index->dwarf);
}

struct dwarf_index *dwarf_index_open(const struct debug_file *file, const char *module_path,
                                     struct word_table *words)
{
    const char *path = file->path ? file->path : module_path;
    Dwarf *dwarf = file->path ? open_dwarf(path) : dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    if (!dwarf)
        return NULL;
    struct dwarf_index *index = xcalloc(1, sizeof *index);
    index->dwarf = dwarf;
    index->words = words;
    add_supplement(index, path);
    index->package = dwarf_package_open(debug_file_of_split_units(module_path, path));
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
    free(index->frames.items);
    map_free(&index->frame_numbers);
    free(index->origins.items);
    map_free(&index->origin_numbers);
    free(index->units.items);
    free(index->spans.items);
    dwarf_end(index->dwarf);
    dwarf_end(index->supplement);
    dwarf_package_close(index->package);
    debug_file_close(&index->supplement_file);
    free(index);
}

/* Most of a unit's entries are of these kinds, or lie under them. */
static bool could_hold_functions(int tag)
{
    return tag != DW_TAG_subroutine_type && tag != DW_TAG_enumeration_type &&
           tag != DW_TAG_array_type && tag != DW_TAG_call_site && tag != DW_TAG_GNU_call_site &&
           tag != DW_TAG_member && tag != DW_TAG_formal_parameter && tag != DW_TAG_variable &&
           tag != DW_TAG_typedef && tag != DW_TAG_pointer_type && tag != DW_TAG_inlined_subroutine;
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
        if (could_hold_functions(tag))
            index_functions_under(unit, &child, depth + 1);
    } while (dwarf_siblingof(&child, &child) == 0);
}

static Dwarf_Die *find_function(struct dwarf_index *index, struct unit *unit, uint64_t address)
{
    if (!unit->indexed) {
        uint8_t type = 0;
        dwarf_cu_info(unit->entry.cu, NULL, &type, NULL, NULL, NULL, NULL, NULL);
        Dwarf_Die root =
            type == DW_UT_skeleton ? dwarf_split_unit(index->package, &unit->entry) : unit->entry;
        unit->lacks_split_file = !root.addr;
        index_functions_under(unit, root.addr ? &root : &unit->entry, 0);
        spans_sort(&unit->spans);
        unit->indexed = true;
    }
    const struct span *span = spans_find(&unit->spans, address);
    return span ? &unit->functions.items[span->value] : NULL;
}

/* With its name, which may be NULL, and the place of its definition. */
static struct source_frame frame_of(struct dwarf_index *index, Dwarf_Die *entry)
{
    Dwarf_Die origin = *entry;
    if (dwarf_tag(entry) == DW_TAG_inlined_subroutine)
        dwarf_follow(&origin);
    uint32_t *number = map_at(&index->frame_numbers, 0, (uintptr_t)origin.addr);
    if (!*number) {
        Dwarf_Die definition = dwarf_definition_of(entry);
        const char *name = keep_word(index->words, dwarf_function_name(entry));
        *ARRAY_ADD(index->frames) = (struct source_frame){
            .name = name,
            .unit = keep_word(index->words, dwarf_private_unit(entry, name)),
            .file = keep_word(index->words, dwarf_file_of(&definition, DW_AT_decl_file)),
            .line = dwarf_number_of(&definition, DW_AT_decl_line)};
        *number = index->frames.count;
    }
    return index->frames.items[*number - 1];
}

static Dwarf_Die *source_function_of(struct dwarf_index *index, Dwarf_Die *function)
{
    uint32_t *number = map_at(&index->origin_numbers, 0, (uintptr_t)function->addr);
    if (!*number) {
        *ARRAY_ADD(index->origins) = dwarf_source_function(function);
        *number = index->origins.count;
    }
    return &index->origins.items[*number - 1];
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
        struct source_frame inlined = frame_of(index, &child);
        if (inlined.name) {
            struct source_frame *caller = &frames->items[frames->count - 1];
            caller->at_file = keep_word(index->words, dwarf_file_of(&child, DW_AT_call_file));
            caller->at_line = dwarf_number_of(&child, DW_AT_call_line);
            *ARRAY_ADD(*frames) = inlined;
        }
        add_inlined_frames(index, &child, address, frames, depth + 1);
        return true;
    } while (dwarf_siblingof(&child, &child) == 0);
    return false;
}

static void describe_function(struct dwarf_index *index, Dwarf_Die *function, uint64_t address,
                              source_frames *frames)
{
    Dwarf_Die *source = source_function_of(index, function);
    struct source_frame *frame = &frames->items[0], known = frame_of(index, source);
    /* With clang's -gline-tables-only, a function has no line, and its name has no scopes. A dot
     * in a symbol starts a suffix that the compiler added. */
    if (known.name && (!frame->name || (known.line && (strchr(frame->name, '.') ||
                                                       !dwarf_name_is_symbols(source)))))
        frame->name = known.name;
    frame->file = known.file;
    frame->line = known.line;
    frame->unit = known.unit;
    add_inlined_frames(index, function, address, frames, 0);
}

struct dwarf_scope dwarf_index_scope(struct dwarf_index *index, uint64_t address)
{
    const struct span *span = spans_find(&index->spans, address);
    if (!span)
        return (struct dwarf_scope){.is_whole = true};
    struct unit *unit = &index->units.items[span->value];
    Dwarf_Die *function = index->lacks_supplement ? NULL : find_function(index, unit, address);
    return (struct dwarf_scope){&unit->entry, function,
                                !index->lacks_supplement && !unit->lacks_split_file};
}

bool dwarf_index_describe(struct dwarf_index *index, uint64_t address, source_frames *frames)
{
    struct dwarf_scope scope = dwarf_index_scope(index, address);
    if (scope.function)
        describe_function(index, scope.function, address, frames);

    Dwarf_Line *line =
        scope.function || !scope.is_whole ? dwarf_getsrc_die(scope.unit, address) : NULL;
    int number;
    if (dwarf_lineno(line, &number) == 0) {
        struct source_frame *innermost = &frames->items[frames->count - 1];
        innermost->at_file = keep_word(
            index->words, dwarf_absolute_path(scope.unit, dwarf_linesrc(line, NULL, NULL)));
        innermost->at_line = number;
    }
    return scope.is_whole;
}
