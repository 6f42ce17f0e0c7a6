#include "symbolize/symbol_table.h"

#include "symbolize/dynamic_table.h"
#include "symbolize/elf_file.h"
#include "symbolize/machine_code.h"
#include "symbolize/packed_tables.h"
#include "symbolize/stubs.h"

/* Sorts the likeliest name of an address last: `malloc` after `__libc_malloc`. */
static int compare_preference(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    int order = COMPARE(a->start, b->start);
    order = order ? order : COMPARE(b->is_open_ended, a->is_open_ended);
    order = order ? order : COMPARE(a->is_public_name, b->is_public_name);
    order = order ? order : COMPARE(b->is_label, a->is_label);
    order = order ? order : COMPARE(strspn(b->name, "_"), strspn(a->name, "_"));
    order = order ? order : COMPARE(a->binding == STB_GLOBAL, b->binding == STB_GLOBAL);
    order = order ? order : COMPARE(strlen(b->name), strlen(a->name));
    return order ? order : strcmp(b->name, a->name);
}

/* Functions are spread evenly over the code, so dealing them out by address leaves few to compare.
 */
static void sort_symbols(struct symbol_table *table)
{
    size_t count = table->symbols.count, stretches = count / 2 + 1;
    uint64_t lowest = UINT64_MAX, highest = 0;
    ARRAY_EACH (symbol, table->symbols) {
        lowest = MIN(lowest, symbol->start);
        highest = MAX(highest, symbol->start);
    }
    uint64_t width = (highest - lowest) / stretches + 1;
    AUTO_FREE size_t *places = xcalloc(stretches + 1, sizeof *places);
    ARRAY_EACH (symbol, table->symbols)
        places[(symbol->start - lowest) / width + 1]++;
    for (size_t i = 1; i < stretches; i++)
        places[i] += places[i - 1];
    struct symbol *sorted = xcalloc(count + 1, sizeof *sorted);
    ARRAY_EACH (symbol, table->symbols)
        sorted[places[(symbol->start - lowest) / width]++] = *symbol;
    for (size_t i = 0, first = 0; i < stretches; first = places[i++])
        qsort(sorted + first, places[i] - first, sizeof *sorted, compare_preference);
    free(table->symbols.items);
    table->symbols.items = sorted;
    table->symbols.capacity = count;
}

static void add_symbol(struct symbol_table *table, Elf *elf, const span_list *functions,
                       const GElf_Sym *entry, const char *name)
{
    unsigned type = GELF_ST_TYPE(entry->st_info);
    /* Each file's local symbols follow its name. Link-time optimisation gives no real one. */
    if (type == STT_FILE || GELF_ST_BIND(entry->st_info) != STB_LOCAL) {
        table->last_file = type == STT_FILE && name && *name && *name != '<' ? name : NULL;
        table->file_count += type == STT_FILE;
    }
    /* Arm's $x and $d only mark where code and data begin, and Red Hat's .annobin_* where a source
     * file's code does. */
    if (!name || (type == STT_NOTYPE && strchr("$.", *name)) || entry->st_shndx == SHN_UNDEF ||
        (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE))
        return;
    /* A name that has an offset is not empty, and reading them all would page in megabytes. */
    if (!entry->st_name && !*name)
        return;
    struct symbol symbol = {.name = name,
                            .start = entry->st_value,
                            .end = entry->st_value + entry->st_size,
                            .binding = GELF_ST_BIND(entry->st_info),
                            .file = table->last_file,
                            .file_number = table->last_file ? table->file_count : 0,
                            .is_label = type == STT_NOTYPE};
    /* Hand-written code often states no size, but its unwind table does. */
    const struct span *function = entry->st_size ? NULL : spans_find(functions, symbol.start);
    if (function && function->start == symbol.start)
        symbol.end = function->end;
    if (symbol.end > symbol.start)
        *ARRAY_ADD(table->symbols) = symbol;
    if (type == STT_GNU_IFUNC)
        machine_code_add_ifunc_targets(table, elf, functions, symbol);
}

/* The start files' functions, such as _init, have neither a size nor an unwind table. Only a table
 * that lists every function shows where they end. */
static void add_open_ended(struct symbol_table *table, Elf *elf, const span_list *functions,
                           GElf_Sym *entry, const char *name)
{
    /* mold names its stubs so, and those are found from their code. */
    if (name && strstr(name, "$plt"))
        return;
    GElf_Shdr section;
    size_t count = table->symbols.count;
    if (gelf_getshdr(elf_getscn(elf, entry->st_shndx), &section) &&
        entry->st_value - section.sh_addr < section.sh_size)
        entry->st_size = section.sh_addr + section.sh_size - entry->st_value;
    add_symbol(table, elf, functions, entry, name);
    if (table->symbols.count > count)
        table->symbols.items[count].is_open_ended = true;
}

static void close_open_ends(struct symbol_table *table, const span_list *functions)
{
    uint64_t next_start = UINT64_MAX, start = UINT64_MAX;
    for (size_t i = table->symbols.count; i--;) {
        struct symbol *symbol = &table->symbols.items[i];
        next_start = symbol->start < start ? start : next_start;
        start = symbol->start;
        if (!symbol->is_open_ended)
            continue;
        const struct span *before = spans_before(functions, start);
        size_t after = before ? before - functions->items + 1 : 0;
        symbol->end = MIN(symbol->end, next_start);
        if (after < functions->count)
            symbol->end = MIN(symbol->end, functions->items[after].start);
    }
}

static void add_dynamic_symbols(struct symbol_table *table, Elf *elf, const span_list *functions)
{
    struct dynamic_table dynamic = dynamic_table_read(elf);
    GElf_Sym entry;
    for (int i = 0; (size_t)i < dynamic.count && gelf_getsym(dynamic.symbols, i, &entry); i++)
        add_symbol(table, elf, functions, &entry, dynamic_table_name(&dynamic, &entry));
}

static void add_entry(struct symbol_table *table, Elf *elf, const span_list *functions,
                      GElf_Sym entry, const char *name, bool is_dynamic)
{
    if (!is_dynamic && GELF_ST_TYPE(entry.st_info) == STT_FUNC && !entry.st_size &&
        !spans_find(functions, entry.st_value))
        add_open_ended(table, elf, functions, &entry, name);
    else
        add_symbol(table, elf, functions, &entry, name);
}

static void add_packed_symbols(struct symbol_table *table, Elf *elf, const span_list *functions)
{
    packed_list symbols = packed_table_read(elf, PACKED_SYMBOLS);
    ARRAY_EACH (symbol, symbols)
        add_entry(table, elf, functions,
                  (GElf_Sym){.st_info = (uint8_t)symbol->kind,
                             .st_shndx = (uint16_t)(symbol->kind >> PACKED_SECTION_SHIFT),
                             .st_value = symbol->address,
                             .st_size = symbol->size},
                  symbol->name, symbol->kind & PACKED_IS_DYNAMIC);
    free(symbols.items);
}

struct symbol_table symbol_table_read(Elf *elf, const span_list *functions)
{
    struct symbol_table table = {0};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Sym entry;
        for (int i = 0; gelf_getsym(data, i, &entry); i++)
            add_entry(&table, elf, functions, entry, elf_strptr(elf, header.sh_link, entry.st_name),
                      header.sh_type == SHT_DYNSYM);
    }
    add_packed_symbols(&table, elf, functions);
    if (!table.symbols.count)
        add_dynamic_symbols(&table, elf, functions);
    table.stubs = stubs_open(elf);
    sort_symbols(&table);
    close_open_ends(&table, functions);
    ARRAY_EACH (symbol, table.symbols)
        *ARRAY_ADD(table.spans) =
            (struct span){symbol->start, symbol->end, symbol - table.symbols.items};
    return table;
}

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
    const struct symbol *stub = stubs_find(table->stubs, address);
    const struct span *span = spans_find(&table->spans, address);
    return stub ? stub : span ? &table->symbols.items[span->value] : NULL;
}

void symbol_table_free(struct symbol_table *table)
{
    free(table->symbols.items);
    free(table->spans.items);
    stubs_close(table->stubs);
}
