#include "symbolize/symbol_names.h"

#include <ctype.h>

#include "symbolize/demangle.h"

enum { MOST_ALIASES = 32, MOST_FOLDED_NAMES = 3 };

struct alias {
    char *name;
    bool is_function; /* it may be one of its own, that a linker folded into this one */
};

typedef ARRAY(struct alias) alias_list;

static bool has_alias(const alias_list *aliases, const char *name)
{
    ARRAY_EACH (alias, *aliases)
        if (strcmp(alias->name, name) == 0)
            return true;
    return false;
}

/* Weak and versioned names, and a reserved name beside a public one, are how a programmer gives one
 * function several. But C++'s templates are weak too. */
static bool could_be_folded(const struct symbol *symbol, const char *name,
                            const struct symbol *best)
{
    bool is_mangled = strncmp(symbol->name, name, strlen(name)) != 0;
    return !symbol->is_label && !symbol->is_public_name && !strchr(symbol->name, '@') &&
           (is_mangled || (symbol->binding != STB_WEAK && (*name != '_' || *best->name == '_')));
}

/* The preferred one comes first. The table has it last among those of its address. */
static alias_list aliases_of(const struct symbol_table *table, const struct symbol *best)
{
    alias_list aliases = {0};
    size_t count = best->is_stub ? 1 : MIN(best - table->symbols.items + 1, MOST_ALIASES);
    for (size_t i = 0; i < count && (best - i)->start == best->start; i++) {
        char *name = demangle((best - i)->name);
        if (has_alias(&aliases, name))
            free(name);
        else
            *ARRAY_ADD(aliases) = (struct alias){name, could_be_folded(best - i, name, best)};
    }
    return aliases;
}

static size_t length_without_underscores(const char *name)
{
    size_t length = strlen(name);
    while (length && name[length - 1] == '_')
        length--;
    return length;
}

/* Whether `longer` is `name` in another case, with underscores behind, or with a prefix that marks
 * the same function: PMPI_Send for MPI_Send, or mkl_blas__dgemm for dgemm. */
static bool spells(const char *longer, const char *name)
{
    size_t whole = length_without_underscores(longer), length = length_without_underscores(name);
    if (whole < length || strncasecmp(longer + whole - length, name, length) != 0)
        return false;
    size_t prefix = whole - length;
    return !prefix || (prefix == 1 && strncasecmp(longer, "pmpi_", strlen("pmpi_")) == 0) ||
           (prefix > 2 && starts_with(longer + prefix - 2, "__"));
}

/* A library for every Fortran compiler has DGEMM, dgemm and dgemm_. All libraries have the last. */
static const char *preferred_name(const alias_list *aliases)
{
    const char *best = aliases->items[0].name;
    AUTO_FREE char *upper = xstrndup(best, length_without_underscores(best));
    AUTO_FREE char *lower = concat(upper, "_", NULL);
    for (size_t i = 0; upper[i]; i++) {
        upper[i] = (char)toupper((unsigned char)upper[i]);
        lower[i] = (char)tolower((unsigned char)lower[i]);
    }
    ARRAY_EACH (alias, *aliases)
        if (strcmp(alias->name, lower) == 0 && has_alias(aliases, upper))
            return alias->name;
    return best;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Samples cannot tell which of the folded functions was called, so the name has them all. */
static char *folded_name(const alias_list *aliases, const char *preferred)
{
    const char *parts[MOST_ALIASES + 1] = {preferred};
    size_t count = 1;
    ARRAY_EACH (alias, *aliases) {
        bool is_new = alias->is_function;
        for (size_t i = 0; is_new && i < count; i++)
            is_new = !spells(alias->name, parts[i]) && !spells(parts[i], alias->name);
        if (is_new)
            parts[count++] = alias->name;
    }
    qsort(parts, count, sizeof *parts, compare_names);
    char *name = xstrdup(parts[0]);
    for (size_t i = 1; i < MIN(count, MOST_FOLDED_NAMES + 1); i++)
        name =
            reconcat(name, name, FOLDED_SEPARATOR, i < MOST_FOLDED_NAMES ? parts[i] : "...", NULL);
    return name_within_limit(name);
}

static struct source_frame name_symbol(struct symbol_names *names, const struct symbol *symbol)
{
    alias_list aliases = aliases_of(&names->table, symbol);
    const char *preferred = aliases.count ? preferred_name(&aliases) : "";
    char *name = symbol->is_stub ? concat(preferred, "@plt", NULL)
                 : names->tells_of_folding && !symbol->is_public_name
                     ? folded_name(&aliases, preferred)
                     : xstrdup(preferred);
    char *others = NULL;
    ARRAY_EACH (alias, aliases) {
        if (!symbol->is_stub && strcmp(alias->name, name) != 0)
            others = reconcat(others, others ? others : "", others ? "\n" : "", alias->name, NULL);
        free(alias->name);
    }
    free(aliases.items);
    return (struct source_frame){.name = keep_word(names->words, name),
                                 .aliases = keep_word(names->words, others)};
}

struct source_frame symbol_names_find(struct symbol_names *names, uint64_t address)
{
    const struct symbol *symbol = symbol_table_find(&names->table, address);
    if (!symbol)
        return (struct source_frame){0};
    uint32_t *number = map_at(&names->frame_numbers, 0, (uintptr_t)symbol);
    if (!*number) {
        *ARRAY_ADD(names->frames) = name_symbol(names, symbol);
        *number = names->frames.count;
    }
    return names->frames.items[*number - 1];
}

/* C++ has aliases only for its constructors and destructors, and those demangle alike. */
static void index_aliases(struct symbol_names *names)
{
    const struct symbol *symbols = names->table.symbols.items;
    for (size_t i = 1; i < names->table.symbols.count; i++) {
        const struct symbol *alias = &symbols[i - 1], *next = &symbols[i];
        if (alias->start != next->start || alias->is_label || next->is_public_name ||
            starts_with(alias->name, "_Z") || strcmp(alias->name, next->name) == 0)
            continue;
        *map_at(&names->alias_symbols, 0, hash_text(1, alias->name)) = i;
        *map_at(&names->alias_symbols, 0, hash_text(1, next->name)) = i;
    }
    names->has_indexed_aliases = true;
}

void symbol_names_resolve_alias(struct symbol_names *names, struct source_frame *frame)
{
    if (!names->has_indexed_aliases)
        index_aliases(names);
    uint32_t number =
        frame->aliases ? 0 : map_get(&names->alias_symbols, 0, hash_text(1, frame->name));
    if (!number)
        return;
    struct source_frame function =
        symbol_names_find(names, names->table.symbols.items[number - 1].start);
    /* A copy was not folded, so its own name is the more exact. */
    if (function.name && !strstr(function.name, FOLDED_SEPARATOR)) {
        frame->name = function.name;
        frame->aliases = function.aliases;
    }
}

/* What `statics` holds about a name, with which second key. */
enum fact {
    DEFINED_IN,      /* a source file: it has this very symbol, and not only a compiler's copy */
    NUMBER_OF,       /* an owner: its place among the owners whose files have one name */
    OWNERS_IN_FILES, /* a file's name: how many those are */
    OWNERS,          /* nothing: how many owners there are in all */
    FIRST_NAMESAKE,  /* nothing: 1 + the index of the first symbol that has it */
};

static uint32_t *fact_about(struct symbol_names *names, const struct symbol *symbol, enum fact fact,
                            uint64_t key)
{
    AUTO_FREE char *stem = xstrndup(symbol->name, symbol_stem_length(symbol->name));
    return map_at(&names->statics, fact, hash_text(hash_text(key, NULL), stem));
}

/* A number for the scope in which the symbol's name is unique: its source file, or 0 for the whole
 * module. A compiler's copy of a global function is a local symbol too. */
static uint64_t owner_of(struct symbol_names *names, const struct symbol *symbol)
{
    /* Link-time optimisation merges the files, and numbers their statics instead. */
    static const char *const marks[] = {".lto_priv.", ".llvm.", ".__uniq."};
    TABLE_EACH (mark, marks) {
        const char *found = strstr(symbol->name, *mark);
        if (found)
            return ~strtoull(found + strlen(*mark), NULL, 10);
    }
    if (*fact_about(names, symbol, DEFINED_IN, symbol->file_number))
        return symbol->file_number;
    bool is_static = starts_with(symbol->name, "_Z")
                         ? starts_with(symbol->name, "_ZL") || strstr(symbol->name, "_GLOBAL__N")
                         : !*fact_about(names, symbol, DEFINED_IN, 0);
    return is_static ? symbol->file_number : 0;
}

static void link_namesakes(struct symbol_names *names)
{
    const struct symbol *symbols = names->table.symbols.items;
    names->next_namesakes = xcalloc(names->table.symbols.count + 1, sizeof *names->next_namesakes);
    for (size_t i = names->table.symbols.count; i--;) {
        uint32_t *first = fact_about(names, &symbols[i], FIRST_NAMESAKE, 0);
        names->next_namesakes[i + 1] = *first;
        *first = i + 1;
    }
}

static void find_statics(struct symbol_names *names, const struct symbol *named)
{
    if (!names->next_namesakes)
        link_namesakes(names);
    uint32_t first = *fact_about(names, named, FIRST_NAMESAKE, 0);
    for (uint32_t at = first; at; at = names->next_namesakes[at]) {
        const struct symbol *symbol = &names->table.symbols.items[at - 1];
        if (!symbol->name[symbol_stem_length(symbol->name)])
            *fact_about(names, symbol, DEFINED_IN, symbol->file_number) = true;
    }
    for (uint32_t at = first; at; at = names->next_namesakes[at]) {
        const struct symbol *symbol = &names->table.symbols.items[at - 1];
        uint64_t owner = owner_of(names, symbol);
        if (*fact_about(names, symbol, NUMBER_OF, owner))
            continue;
        ++*fact_about(names, symbol, OWNERS, 0);
        uint32_t number =
            owner ? ++*fact_about(names, symbol, OWNERS_IN_FILES, hash_text(1, symbol->file)) : 1;
        *fact_about(names, symbol, NUMBER_OF, owner) = number;
    }
}

void symbol_names_tell_apart(struct symbol_names *names, uint64_t address,
                             struct source_frame *frame)
{
    const struct symbol *symbol = symbol_table_find(&names->table, address);
    if (!symbol || symbol->is_stub || (!symbol->file && !strchr(symbol->name, '.')))
        return;
    if (!*fact_about(names, symbol, OWNERS, 0))
        find_statics(names, symbol);
    uint64_t owner = owner_of(names, symbol);
    if (!owner || *fact_about(names, symbol, OWNERS, 0) < 2)
        return;
    frame->file = symbol->file ? keep_word(names->words, xstrdup(symbol->file)) : NULL;
    if (!symbol->file ||
        *fact_about(names, symbol, OWNERS_IN_FILES, hash_text(1, symbol->file)) > 1)
        frame->name =
            keep_word(names->words, formatted("%s#%u", frame->name,
                                              *fact_about(names, symbol, NUMBER_OF, owner)));
}

void symbol_names_free(struct symbol_names *names)
{
    symbol_table_free(&names->table);
    map_free(&names->frame_numbers);
    map_free(&names->alias_symbols);
    map_free(&names->statics);
    free(names->next_namesakes);
    free(names->frames.items);
}
