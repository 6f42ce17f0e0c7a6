#include "reports/model/name_notes.h"

/* A wrapper script's shell is stripped too, but not worth a note. */
static const double NOTABLE_SHARE = 0.05;

enum { MOST_MODULES_NAMED = 3, MOST_RULES_NAMED = 5 };

static void add_absent_modules(word_list *notes, const struct catalog *catalog)
{
    ARRAY_EACH (module, catalog->modules)
        if ((*module)->lacks_names)
            *ARRAY_ADD(*notes) =
                formatted("no names for %s: it has changed since the run, or is not on this "
                          "machine; report once where it is, or put it in modules/%s",
                          (*module)->identity.path, (*module)->identity.id);
}

static void add_stripped_modules(word_list *notes, const struct catalog *catalog,
                                 const double *shares)
{
    struct word_table stripped = {0};
    ARRAY_EACH (function, catalog->functions)
        if (function->group == GROUP_USER && function_is_nameless(function) &&
            shares[function - catalog->functions.items] >= NOTABLE_SHARE)
            word_table_add(&stripped, function->module);
    size_t count = stripped.words.count;
    AUTO_FREE char *list = xstrdup("");
    for (size_t i = 0; i < MIN(count, MOST_MODULES_NAMED); i++)
        list = reconcat(list, list, i ? ", " : "", stripped.words.items[i], NULL);
    if (count)
        *ARRAY_ADD(*notes) = formatted(
            "%s%s %s stripped, so functions read MODULE+0x...; for names, install the debug "
            "package (-dbgsym, -debuginfo), or set PRUN_DEBUG_PATH to a folder with the debug "
            "file or an unstripped copy, and report again",
            list, count > MOST_MODULES_NAMED ? " and others" : "", count > 1 ? "are" : "is");
    word_table_free(&stripped);
}

static bool is_notable(const struct catalog *catalog, const struct catalog_module *module,
                       const double *shares)
{
    ARRAY_EACH (function, catalog->functions)
        if (function->module == module->name &&
            shares[function - catalog->functions.items] >= NOTABLE_SHARE)
            return true;
    return false;
}

static void add_partial_modules(word_list *notes, const struct catalog *catalog,
                                const double *shares)
{
    ARRAY_EACH (module, catalog->modules)
        if ((*module)->lacks_dwarf_part && is_notable(catalog, *module, shares))
            *ARRAY_ADD(*notes) = formatted(
                "%s lacks inlined functions: a part of its debug information is missing or cannot "
                "be read; put its .dwo, .dwp or dwz files back, and report again",
                (*module)->name);
}

static bool rule_is_used(const struct catalog *catalog, const struct group_rule *rule)
{
    ARRAY_EACH (module, catalog->modules)
        if (group_rule_matches(rule, &(struct rule_subject){.library = (*module)->identity.path}))
            return true;
    ARRAY_EACH (function, catalog->functions) {
        struct rule_subject subject = function_as_subject(function);
        if (function->module && group_rule_matches(rule, &subject))
            return true;
    }
    return false;
}

/* Rules that are meant for every program need not fit this one. */
static void add_unused_rules(word_list *notes, const struct catalog *catalog)
{
    const struct groups *groups = catalog->groups;
    size_t unused = 0;
    for (size_t i = 0; !groups->user_rules_are_default && i < groups->user_rule_count; i++) {
        const struct group_rule *rule = &groups->rules.items[i];
        if (!rule_is_used(catalog, rule) && ++unused <= MOST_RULES_NAMED)
            *ARRAY_ADD(*notes) =
                formatted("the rule for %s on line %d of %s matches nothing in this run; the "
                          "functions in --format json have the names and libraries to match",
                          groups->names.items[rule->group], rule->line, groups->user_path);
    }
    if (unused > MOST_RULES_NAMED)
        *ARRAY_ADD(*notes) = formatted("%zu rules of %s in all match nothing in this run", unused,
                                       groups->user_path);
}

void name_notes_add(word_list *notes, const struct catalog *catalog, const double *shares)
{
    add_absent_modules(notes, catalog);
    add_stripped_modules(notes, catalog, shares);
    add_partial_modules(notes, catalog, shares);
    add_unused_rules(notes, catalog);
}
