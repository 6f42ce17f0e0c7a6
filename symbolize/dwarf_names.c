#include "symbolize/dwarf_names.h"

#include <dwarf.h>

#include "base/support.h"
#include "symbolize/demangle.h"

enum { LONGEST_REFERENCE_CHAIN = 8 };
enum language { LANGUAGE_C, LANGUAGE_FORTRAN, LANGUAGE_OTHER };

static const char *text_of(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Attribute found;
    return dwarf_formstring(dwarf_attr_integrate(entry, attribute, &found));
}

unsigned dwarf_number_of(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr_integrate(entry, attribute, &found), &number) == 0 ? number
                                                                                         : 0;
}

static Dwarf_Die declaration_of(Dwarf_Die entry)
{
    for (int left = LONGEST_REFERENCE_CHAIN; left; left--) {
        Dwarf_Attribute link;
        Dwarf_Die target;
        if (!dwarf_formref_die(dwarf_attr(&entry, DW_AT_abstract_origin, &link), &target) &&
            !dwarf_formref_die(dwarf_attr(&entry, DW_AT_specification, &link), &target))
            break;
        entry = target;
    }
    return entry;
}

static enum language language_of(Dwarf_Die *function)
{
    Dwarf_Die declaration = declaration_of(*function), unit;
    switch (dwarf_srclang(dwarf_diecu(&declaration, &unit, NULL, NULL))) {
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

static const char *scope_name(Dwarf_Die *scope)
{
    const char *name = text_of(scope, DW_AT_name);
    switch (dwarf_tag(scope)) {
    case DW_TAG_namespace:
        return name ? name : "(anonymous namespace)";
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
        return name ? name : "{lambda}";
    case DW_TAG_subprogram:
        return is_outlined(scope) ? NULL : name;
    case DW_TAG_module:
        return name;
    default:
        return NULL;
    }
}

Dwarf_Die dwarf_source_function(Dwarf_Die *function)
{
    Dwarf_Die declaration = declaration_of(*function);
    AUTO_FREE Dwarf_Die *scopes = NULL;
    int count = is_outlined(function) ? dwarf_getscopes_die(&declaration, &scopes) : 0;
    for (int i = 1; i < count; i++)
        if (dwarf_tag(&scopes[i]) == DW_TAG_subprogram && !is_outlined(&scopes[i]))
            return scopes[i];
    return *function;
}

/* With the namespaces, classes, modules and procedures around it. */
static char *qualified_name(Dwarf_Die *function)
{
    Dwarf_Die declaration = declaration_of(*function);
    AUTO_FREE Dwarf_Die *scopes = NULL;
    int count = dwarf_getscopes_die(&declaration, &scopes);
    char *name = demangle(text_of(function, DW_AT_name));
    for (int i = 1; !is_outlined(function) && i < count; i++)
        if (scope_name(&scopes[i]))
            name = reconcat(name, scope_name(&scopes[i]), "::", name, NULL);
    return name;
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

/* dwarf_decl_file() takes index 0 for "none", but in DWARF 5 it is the unit's own file. */
char *dwarf_file_of(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word index;
    Dwarf_Die unit;
    Dwarf_Half version;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(entry, attribute, &found), &index) != 0 ||
        !dwarf_cu_die(found.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (index == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    return dwarf_absolute_path(&unit, dwarf_filesrc(files, index, NULL, NULL));
}
