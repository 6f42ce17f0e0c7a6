#include "symbolize/dwarf_names.h"

#include <dwarf.h>

#include "base/support.h"
#include "symbolize/demangle.h"

enum { LONGEST_REFERENCE_CHAIN = 8, DEEPEST_SCOPE = 64 };
enum language { LANGUAGE_C, LANGUAGE_FORTRAN, LANGUAGE_OTHER };

bool dwarf_follow(Dwarf_Die *entry)
{
    Dwarf_Attribute link;
    Dwarf_Die target;
    if (!dwarf_attr(entry, DW_AT_abstract_origin, &link) &&
        !dwarf_attr(entry, DW_AT_specification, &link))
        return false;
    /* libdw looks for the target of DWARF 5's form in the wrong file. GNU's means the same. */
    if (link.form == DW_FORM_ref_sup4)
        link.form = DW_FORM_GNU_ref_alt;
    if (!dwarf_formref_die(&link, &target))
        return false;
    *entry = target;
    return true;
}

/* The entry's own attribute, or that of an entry that it completes; else NULL. */
static Dwarf_Attribute *attribute_of(Dwarf_Die *entry, unsigned attribute, Dwarf_Attribute *found)
{
    Dwarf_Die at = *entry;
    for (int left = LONGEST_REFERENCE_CHAIN; left; left--) {
        if (dwarf_attr(&at, attribute, found))
            return found;
        if (!dwarf_follow(&at))
            break;
    }
    /* A split unit's entry is completed by its skeleton's. */
    return dwarf_tag(entry) == DW_TAG_compile_unit ? dwarf_attr_integrate(entry, attribute, found)
                                                   : NULL;
}

static const char *text_of(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Attribute found;
    return dwarf_formstring(attribute_of(entry, attribute, &found));
}

unsigned dwarf_number_of(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word number;
    return dwarf_formudata(attribute_of(entry, attribute, &found), &number) == 0 ? number : 0;
}

static Dwarf_Die declaration_of(Dwarf_Die entry)
{
    for (int left = LONGEST_REFERENCE_CHAIN; left && dwarf_follow(&entry);)
        left--;
    return entry;
}

static enum language language_of(Dwarf_Die *function)
{
    Dwarf_Die declaration = declaration_of(*function), unit;
    int language = dwarf_srclang(dwarf_diecu(&declaration, &unit, NULL, NULL));
    /* The units that dwz makes of common parts state none. */
    switch (language < 0 ? dwarf_srclang(dwarf_diecu(function, &unit, NULL, NULL)) : language) {
    case DW_LANG_C89:
    case DW_LANG_C:
    case DW_LANG_C99:
    case DW_LANG_C11:
    case DW_LANG_Mips_Assembler:
    case DW_LANG_Go:
        return LANGUAGE_C;
    case DW_LANG_Fortran77:
    case DW_LANG_Fortran90:
    case DW_LANG_Fortran95:
    case DW_LANG_Fortran03:
    case DW_LANG_Fortran08:
        return LANGUAGE_FORTRAN;
    default:
        return LANGUAGE_OTHER;
    }
}

static const char *linkage_name(Dwarf_Die *function)
{
    const char *name = text_of(function, DW_AT_linkage_name);
    return name ? name : text_of(function, DW_AT_MIPS_linkage_name);
}

static bool is_outlined(Dwarf_Die *function)
{
    const char *name = text_of(function, DW_AT_name);
    return name && strstr(name, "._omp_fn.");
}

bool dwarf_name_is_symbols(Dwarf_Die *function)
{
    enum language language = language_of(function);
    return !is_outlined(function) &&
           (language == LANGUAGE_C || (language == LANGUAGE_OTHER && linkage_name(function)));
}

/* The entries from a unit's own down to one inside it. */
struct scope_chain {
    Dwarf_Die entries[DEEPEST_SCOPE];
    int count;
};

/* A child lies before its parent's next sibling, so no other subtree is entered, as it is by
 * dwarf_getscopes_die(). An entry that is not found stands alone. */
static void find_scopes(Dwarf_Die *entry, struct scope_chain *chain)
{
    Dwarf_Die *at = dwarf_diecu(entry, chain->entries, NULL, NULL), next;
    while (at && at->addr != entry->addr) {
        at =
            at + 1 < chain->entries + DEEPEST_SCOPE && dwarf_child(at, at + 1) == 0 ? at + 1 : NULL;
        while (at && dwarf_siblingof(at, &next) == 0 && (char *)next.addr <= (char *)entry->addr)
            *at = next;
    }
    chain->count = at ? (int)(at - chain->entries) + 1 : 1;
    chain->entries[chain->count - 1] = *entry;
}

static bool is_class(Dwarf_Die *entry)
{
    int tag = dwarf_tag(entry);
    return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

Dwarf_Die dwarf_source_function(Dwarf_Die *function)
{
    Dwarf_Die declaration = declaration_of(*function);
    struct scope_chain chain = {.count = 0};
    if (is_outlined(function))
        find_scopes(&declaration, &chain);
    for (int i = chain.count - 2; i > 0; i--)
        if (dwarf_tag(&chain.entries[i]) == DW_TAG_subprogram && !is_outlined(&chain.entries[i]))
            return chain.entries[i];
    return *function;
}

Dwarf_Die dwarf_definition_of(Dwarf_Die *function)
{
    Dwarf_Die declaration = declaration_of(*function);
    struct scope_chain chain = {.count = 0};
    if (!dwarf_number_of(function, DW_AT_decl_line))
        find_scopes(&declaration, &chain);
    Dwarf_Die *parent = chain.count > 1 ? &chain.entries[chain.count - 2] : NULL;
    return parent && is_class(parent) ? *parent : *function;
}

/* An entry's place, in the order of the source, among those of its scope that have its name. */
struct twins {
    Dwarf_Die *entry;
    const char *name; /* NULL for a lambda's class */
    unsigned count;
    unsigned before;
};

static bool comes_before(Dwarf_Die *a, Dwarf_Die *b)
{
    int order = COMPARE(dwarf_number_of(a, DW_AT_decl_line), dwarf_number_of(b, DW_AT_decl_line));
    if (!order)
        order =
            COMPARE(dwarf_number_of(a, DW_AT_decl_column), dwarf_number_of(b, DW_AT_decl_column));
    /* gcc lists the instances of a template last first. */
    return order ? order < 0 : dwarf_dieoffset(a) > dwarf_dieoffset(b);
}

static void count_twins(struct twins *twins, Dwarf_Die *scope, int depth)
{
    Dwarf_Die child;
    if (depth > DEEPEST_SCOPE || dwarf_child(scope, &child) != 0)
        return;
    do {
        if (dwarf_tag(&child) == DW_TAG_lexical_block)
            count_twins(twins, &child, depth + 1);
        if (dwarf_tag(&child) != dwarf_tag(twins->entry) ||
            declaration_of(child).addr != child.addr)
            continue;
        const char *name = text_of(&child, DW_AT_name);
        if (name && twins->name ? strcmp(name, twins->name) == 0 : name == twins->name) {
            twins->count++;
            twins->before += comes_before(&child, twins->entry);
        }
    } while (dwarf_siblingof(&child, &child) == 0);
}

/* The name of the chain's last entry without its scopes; NULL if it adds nothing to a name. gcc
 * spells all lambdas of one function alike, also where they are a template's arguments. */
static char *own_name(struct scope_chain *chain)
{
    Dwarf_Die *entry = &chain->entries[chain->count - 1], *scope = entry - (chain->count > 1);
    const char *name = text_of(entry, DW_AT_name);
    int tag = dwarf_tag(entry);
    if (tag == DW_TAG_namespace)
        return xstrdup(name ? name : "(anonymous namespace)");
    if (!is_class(entry) && (!name || (tag != DW_TAG_subprogram && tag != DW_TAG_module)))
        return NULL;
    while (scope > chain->entries && dwarf_tag(scope) == DW_TAG_lexical_block)
        scope--;
    struct twins twins = {.entry = entry, .name = name};
    if (!name || strstr(name, "<lambda") || !dwarf_hasattr(entry, DW_AT_decl_line))
        count_twins(&twins, scope, 0);
    AUTO_FREE char *number = twins.count > 1 ? formatted("#%u", twins.before + 1) : xstrdup("");
    if (!name)
        return concat("{lambda", number, "}", NULL);
    char *plain = demangle(name);
    return reconcat(plain, plain, number, NULL);
}

/* With the namespaces, classes, modules and procedures around it. */
static char *qualified_name(Dwarf_Die *function)
{
    Dwarf_Die declaration = declaration_of(*function);
    struct scope_chain chain;
    find_scopes(&declaration, &chain);
    char *name = own_name(&chain);
    for (int left = DEEPEST_SCOPE; left && name && !is_outlined(function) && --chain.count > 1;
         left--) {
        Dwarf_Die *scope = &chain.entries[chain.count - 1];
        if (is_outlined(scope))
            continue;
        /* A method is defined outside its class, and declared inside. */
        declaration = declaration_of(*scope);
        if (declaration.addr != scope->addr)
            find_scopes(&declaration, &chain);
        AUTO_FREE char *outer = own_name(&chain);
        name = outer ? reconcat(name, outer, "::", name, NULL) : name;
    }
    return name ? name_within_limit(name) : NULL;
}

char *dwarf_function_name(Dwarf_Die *function)
{
    const char *name = text_of(function, DW_AT_name);
    if (name && !dwarf_name_is_symbols(function))
        return qualified_name(function);
    if (!name || language_of(function) != LANGUAGE_C)
        name = linkage_name(function);
    return name ? demangle(name) : NULL;
}

char *dwarf_absolute_path(Dwarf_Die *unit, const char *path)
{
    if (!path)
        return NULL;
    const char *folder = text_of(unit, DW_AT_comp_dir);
    if (path[0] == '/' || !folder || folder[0] != '/')
        return xstrdup(path);
    return concat(folder, "/", path + (starts_with(path, "./") ? 2 : 0), NULL);
}

char *dwarf_private_unit(Dwarf_Die *function, const char *name)
{
    const char *arguments = name ? strchr(name, '<') : NULL;
    Dwarf_Die declaration = declaration_of(*function), unit;
    if (!arguments || !dwarf_diecu(&declaration, &unit, NULL, NULL) ||
        (!strstr(arguments, "(anonymous namespace)") && !strstr(arguments, "<lambda") &&
         !strstr(arguments, "$_")))
        return NULL;
    return dwarf_absolute_path(&unit, text_of(&unit, DW_AT_name));
}

/* dwarf_decl_file() takes index 0 for "none", but in DWARF 5 it is the unit's own file. */
static const char *file_and_unit_of(Dwarf_Die *entry, unsigned attribute, Dwarf_Die *unit)
{
    Dwarf_Attribute found;
    Dwarf_Word index;
    Dwarf_Half version;
    Dwarf_Files *files;
    if (dwarf_formudata(attribute_of(entry, attribute, &found), &index) != 0 ||
        !dwarf_cu_die(found.cu, unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (index == 0 && version < 5) || dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return NULL;
    return dwarf_filesrc(files, index, NULL, NULL);
}

const char *dwarf_relative_file_of(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Die unit;
    return file_and_unit_of(entry, attribute, &unit);
}

char *dwarf_file_of(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Die unit;
    const char *path = file_and_unit_of(entry, attribute, &unit);
    return dwarf_absolute_path(&unit, path);
}
