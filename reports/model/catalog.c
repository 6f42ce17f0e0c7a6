#include "reports/model/catalog.h"

#include "base/libraries.h"
#include "reports/model/mpi_names.h"
#include "reports/model/python_code.h"
#include "reports/model/source_paths.h"
#include "reports/model/system_headers.h"
#include "symbolize/demangle.h"

const char *catalog_word(struct catalog *catalog, const char *text)
{
    uint32_t number = word_table_add(&catalog->words, text);
    return catalog->words.words.items[number];
}

const char *catalog_common_word(struct catalog *catalog, const char *word, const char *text)
{
    if (!text || (word && strcmp(word, text) == 0))
        return word;
    if (!word)
        return catalog_word(catalog, text);
    int length = 0;
    while (word[length] == text[length] && word[length] != '*')
        length++;
    /* A character of UTF-8 stays whole. */
    while (length && (word[length] & 0xc0) == 0x80)
        length--;
    AUTO_FREE char *pattern = formatted("%.*s*", length, word);
    return catalog_word(catalog, pattern);
}

static const char *optional_word(struct catalog *catalog, const char *text)
{
    return text && *text ? catalog_word(catalog, text) : NULL;
}

uint32_t catalog_module(struct catalog *catalog, const struct profile_module *identity)
{
    uint32_t *number =
        map_at(&catalog->module_numbers, 0, hash_text(hash_text(1, identity->path), identity->id));
    if (*number)
        return *number - 1;
    struct catalog_module *module = xcalloc(1, sizeof *module);
    module->identity =
        (struct profile_module){xstrdup(identity->path), xstrdup(identity->id), identity->flags};
    module->name = catalog_word(catalog, file_name(identity->path));
    module->group = groups_classify(catalog->groups, identity->path, NULL);
    /* The runtimes' DWARF is large, and their inlined frames are rolled up anyway. */
    module->names =
        name_library_store(catalog->names, identity, module->group == GROUP_USER,
                           groups_classify_builtin(catalog->groups, module->name) == GROUP_USER);
    *ARRAY_ADD(catalog->modules) = module;
    *number = catalog->modules.count;
    return *number - 1;
}

uint32_t *catalog_modules_of(struct catalog *catalog, const struct profile *profile)
{
    uint32_t *modules = xcalloc(profile->modules.count + 1, sizeof *modules);
    for (size_t i = 0; i < profile->modules.count; i++)
        modules[i + 1] = catalog_module(catalog, &profile->modules.items[i]);
    return modules;
}

static uint64_t function_key(const char *module, const char *name, const char *file)
{
    return hash_path(hash_text(hash_text(1, module), name), file) >> 1;
}

static uint32_t *function_number(struct catalog *catalog, uint64_t key, unsigned line)
{
    return map_at(&catalog->function_numbers, line & INT32_MAX, key);
}

uint32_t catalog_function(struct catalog *catalog, const struct function *like)
{
    uint32_t *number = function_number(catalog, like->key, like->line);
    if (!*number) {
        struct function function = *like;
        function.name = xstrdup(like->name);
        function.file = optional_word(catalog, like->file);
        function.kind = optional_word(catalog, like->kind);
        function.module_path = optional_word(catalog, like->module_path);
        function.aliases = optional_word(catalog, like->aliases);
        *ARRAY_ADD(catalog->functions) = function;
        *number = catalog->functions.count;
    }
    return *number - 1;
}

uint32_t catalog_bracket_row(struct catalog *catalog, const char *name, unsigned group)
{
    return catalog_function(catalog, &(struct function){.name = (char *)name,
                                                        .group = group,
                                                        .key = function_key(NULL, name, NULL)});
}

bool catalog_selects_group(const struct catalog *catalog, const word_list *names, uint32_t function)
{
    ARRAY_EACH (name, *names)
        if (strcasecmp(*name,
                       catalog->groups->names.items[catalog->functions.items[function].group]) == 0)
            return true;
    return !names->count;
}

uint32_t catalog_marker(struct catalog *catalog, enum marker marker)
{
    static const char *const names[MARKER_COUNT] = {
        [MARKER_CUT] = CUT_NAME,
        [MARKER_GENERATED_CODE] = "[generated code]",
        [MARKER_NOT_SAMPLED] = NOT_SAMPLED_NAME,
        [MARKER_TABLE_FULL] = "[table full]",
        [MARKER_WAITING_FOR_CORE] = WAITING_FOR_CORE_NAME,
        [MARKER_BLOCKED] = "[blocked]",
        [MARKER_OUTSIDE_PROGRAM] = "[outside the program]",
        [MARKER_KERNEL] = KERNEL_NAME,
        [MARKER_MPI_SYNC] = "[sync]",
    };
    return catalog_bracket_row(catalog, names[marker],
                               marker == MARKER_GENERATED_CODE ? GROUP_USER : GROUP_ETC);
}

static const struct group_rule *rule_for(const struct catalog *catalog,
                                         const struct function *function)
{
    struct rule_subject subject = function_as_subject(function);
    return groups_find_rule(catalog->groups, &subject);
}

/* Finds the function's group only if it is new, since that tries every rule. */
static uint32_t classified_function(struct catalog *catalog, struct function function)
{
    const struct group_rule *rule = *function_number(catalog, function.key, function.line)
                                        ? NULL
                                        : rule_for(catalog, &function);
    function.group = rule ? rule->group : GROUP_USER;
    /* The built-in rules are for native names, and a method may well be called _start. */
    if (function_is_python(&function) && !(rule && rule->is_users))
        function.group = python_file_is_standard(function.file) ? GROUP_PYTHON : GROUP_USER;
    return catalog_function(catalog, &function);
}

uint32_t catalog_named_function(struct catalog *catalog, const char *kind, const char *name,
                                const char *file, unsigned line)
{
    if (strcmp(kind, "marker") == 0)
        return catalog_bracket_row(
            catalog, name, strcmp(name, WAITING_FOR_GIL_NAME) == 0 ? GROUP_PYTHON : GROUP_ETC);
    AUTO_FREE char *module = concat("[", kind, "]", NULL);
    AUTO_FREE char *kernel = strcmp(kind, FRAME_GPU) == 0 ? demangle(name) : NULL;
    name = kernel ? kernel : name;
    /* Filters and rules find a method without its class too. */
    const char *dot = strcmp(kind, FRAME_PYTHON) == 0 ? strrchr(name, '.') : NULL;
    return classified_function(catalog, (struct function){.name = (char *)name,
                                                          .module = catalog_word(catalog, module),
                                                          .file = file,
                                                          .line = line,
                                                          .key = function_key(module, name, file),
                                                          .kind = kind,
                                                          .aliases = dot ? dot + 1 : NULL});
}

/* What tells a library's functions from those of the same name in others. */
static const char *library_identity(const struct catalog_module *module)
{
    /* Before glibc 2.34, some of libc's functions are in libpthread, and some in both. */
    if (library_is(module->name, LIBPTHREAD))
        return LIBC_SONAME;
    /* Two of the user's programs or plugins can have one name, and copies of one can have two
     * paths. A runtime is the same to the user, whichever build a node has. */
    return module->group == GROUP_USER && module->identity.id && *module->identity.id
               ? module->identity.id
               : module->name;
}

static uint32_t function_of(struct catalog *catalog, const struct catalog_module *module,
                            const struct source_frame *frame)
{
    /* An MPI function is one function, whichever library holds its binding. */
    AUTO_FREE char *mpi_name = mpi_c_name(frame->name, module->group == GROUP_MPI);
    struct function function = {
        .name = mpi_name, .module = module->name, .module_path = module->identity.path};
    if (!mpi_name) {
        function.name = (char *)frame->name;
        function.file = frame->file;
        function.line = frame->line;
        function.aliases = frame->aliases;
    }
    function.key =
        function_key(mpi_name ? "MPI" : library_identity(module), function.name, function.file);
    if (frame->unit)
        function.key = function_key(frame->unit, NULL, NULL) ^ function.key;
    return classified_function(catalog, function);
}

/* A function that the user's rules name keeps its row, wherever it is from. */
static bool is_named_by_user(const struct catalog *catalog, uint32_t function)
{
    const struct group_rule *rule = catalog->groups->user_rule_count
                                        ? rule_for(catalog, &catalog->functions.items[function])
                                        : NULL;
    return rule && rule->is_users && rule->functions.count;
}

/* Adds the flags of the chain whose functions start at `first`. */
static void flag_system_inlines(struct catalog *catalog, source_frames frames, size_t first)
{
    const char *users_file = NULL;
    for (size_t level = 0; level < frames.count; level++) {
        const struct source_frame *frame = &frames.items[level];
        const char *file = frame->file ? frame->file : frame->at_file;
        /* Few pairs of files occur, and each takes many patterns. */
        uint32_t *verdict =
            map_at(&catalog->header_verdicts, 0, hash_text(hash_text(1, file), users_file));
        if (!*verdict)
            *verdict = 1 + is_system_header(file, users_file);
        bool is_system = *verdict > 1;
        users_file = is_system || users_file ? users_file : file;
        bool is_flagged =
            level && is_system && !is_named_by_user(catalog, catalog->chains.items[first + level]);
        *ARRAY_ADD(catalog->chains) = is_flagged;
    }
}

const uint32_t *catalog_chain(struct catalog *catalog, uint32_t number, uint64_t address)
{
    uint32_t *start = map_at(&catalog->chain_starts, number, address);
    if (*start)
        return &catalog->chains.items[*start - 1];
    *start = catalog->chains.count + 1;
    struct catalog_module *module = catalog->modules.items[number];
    source_frames frames = name_store_find(module->names, address);
    module->lacks_dwarf_part |= name_store_is_partial(module->names, address);
    AUTO_FREE char *stand_in =
        frames.count ? NULL : formatted("[unnamed code in %s]", module->name);
    struct source_frame unnamed = {.name = stand_in};
    if (!frames.count) {
        frames = (source_frames){&unnamed, 1, 1};
        module->lacks_names = true;
    }
    *ARRAY_ADD(catalog->chains) = frames.count;
    ARRAY_EACH (frame, frames)
        *ARRAY_ADD(catalog->chains) = function_of(catalog, module, frame);
    flag_system_inlines(catalog, frames, *start);
    return &catalog->chains.items[*start - 1];
}

struct catalog catalog_new(struct name_library *names, const struct groups *groups)
{
    struct catalog catalog = {.names = names, .groups = groups};
    ARRAY_ADD(catalog.sites)->function = NO_FUNCTION;
    return catalog;
}

uint32_t catalog_site_like(struct catalog *catalog, struct site site)
{
    /* Without a line, two calls in one function could not be told apart anyway. */
    uint32_t *number =
        map_at(&catalog->site_numbers, site.line & INT32_MAX, hash_path(site.function, site.file));
    if (!*number) {
        *number = catalog->sites.count;
        site.file = site.file ? catalog_word(catalog, site.file) : NULL;
        *ARRAY_ADD(catalog->sites) = site;
    }
    return *number;
}

uint32_t catalog_line(struct catalog *catalog, uint32_t module, uint64_t address, uint32_t level,
                      uint32_t function)
{
    source_frames frames = name_store_find(catalog->modules.items[module]->names, address);
    const struct source_frame *frame = level < frames.count ? &frames.items[level] : NULL;
    return catalog_site_like(catalog, (struct site){function, frame ? frame->at_file : NULL,
                                                    frame ? frame->at_line : 0});
}

uint32_t catalog_site(struct catalog *catalog, uint32_t module, uint64_t address)
{
    uint32_t known = *map_at(&catalog->sites_at_addresses, module, address);
    if (known)
        return known;
    const uint32_t *chain = catalog_chain(catalog, module, address);
    uint32_t position = chain[0];
    while (chain_is_system_inline(chain, position))
        position--;
    known = catalog_line(catalog, module, address, position - 1, chain[position]);
    return *map_at(&catalog->sites_at_addresses, module, address) = known;
}

static const char *callee_at(const struct catalog *catalog, uint32_t module, uint64_t address)
{
    source_frames frames = name_store_find(catalog->modules.items[module]->names, address);
    return frames.count ? frames.items[frames.count - 1].callee : NULL;
}

static uint32_t vanished_opener(struct catalog *catalog, uint32_t caller, uint64_t address)
{
    const char *callee = callee_at(catalog, caller, address);
    if (!callee || !starts_with(callee, LOCAL_CALLEE))
        return NO_FUNCTION;
    uint32_t opener = catalog_chain(catalog, caller, strtoull(callee, NULL, 16))[1];
    const struct function *function = &catalog->functions.items[opener];
    return function->group == GROUP_USER && !function_is_outlined(function) ? opener : NO_FUNCTION;
}

static uint32_t vanished_entry(struct catalog *catalog, uint32_t caller, uint64_t address,
                               uint32_t library, const char *name)
{
    const struct catalog_module *module = catalog->modules.items[library];
    /* A program's own code may be a callback. A public name is the function itself under another of
     * its names. The loader comes between at the first call. */
    if (caller == library || module->group == GROUP_USER || library_is(module->name, LOADERS) ||
        (!starts_with(name, "__") && !strstr(name, "+0x")))
        return NO_FUNCTION;
    const char *callee = callee_at(catalog, caller, address);
    if (!callee || starts_with(callee, LOCAL_CALLEE) || strcmp(callee, name) == 0)
        return NO_FUNCTION;
    return function_of(catalog, module, &(struct source_frame){.name = callee});
}

uint32_t catalog_vanished_callee(struct catalog *catalog, uint32_t caller, uint64_t address,
                                 uint32_t library, uint32_t seen)
{
    struct function function = catalog->functions.items[seen];
    uint32_t opener = function.group == GROUP_OMP || function_is_outlined(&function)
                          ? vanished_opener(catalog, caller, address)
                          : NO_FUNCTION;
    return opener != NO_FUNCTION ? opener
                                 : vanished_entry(catalog, caller, address, library, function.name);
}

static const struct catalog_module *library_for(const struct catalog *catalog,
                                                enum call_group calls)
{
    static const struct catalog_module unknown = {.name = ""};
    static const unsigned groups[CALL_GROUP_COUNT] = {
        [CALLS_MPI] = GROUP_MPI, [CALLS_OMP] = GROUP_OMP, [CALLS_HEAP] = GROUP_HEAP};
    const struct catalog_module *libc = &unknown;
    ARRAY_EACH (module, catalog->modules) {
        if (groups[calls] != GROUP_USER && (*module)->group == groups[calls])
            return *module;
        if (library_is((*module)->name, LIBC))
            libc = *module;
    }
    return libc;
}

uint32_t catalog_sync_function(struct catalog *catalog, uint32_t mpi_function)
{
    struct function function = catalog->functions.items[mpi_function];
    AUTO_FREE char *name = concat(function.name, "(sync)", NULL);
    return catalog_function(catalog,
                            &(struct function){name, function.module, .group = GROUP_MPI_SYNC,
                                               .key = function_key("MPI", name, NULL)});
}

uint32_t catalog_wrapped_function(struct catalog *catalog, const char *name, enum call_group group)
{
    /* A rank can have thousands of calls of one function, and a new module may be its library. */
    uint32_t *known =
        map_at(&catalog->wrapped_functions, catalog->modules.count, hash_text(group, name));
    if (!*known) {
        AUTO_FREE char *plain = xstrndup(name, strcspn(name, "("));
        struct source_frame frame = {.name = plain};
        uint32_t function = function_of(catalog, library_for(catalog, group), &frame);
        *known = 1 + (strchr(name, '(') ? catalog_sync_function(catalog, function) : function);
    }
    return *known - 1;
}

void catalog_free(struct catalog *catalog)
{
    ARRAY_EACH (module, catalog->modules) {
        free((*module)->identity.path);
        free((*module)->identity.id);
        free(*module);
    }
    ARRAY_EACH (function, catalog->functions)
        free(function->name);
    word_table_free(&catalog->words);
    free(catalog->modules.items);
    free(catalog->functions.items);
    free(catalog->chains.items);
    free(catalog->sites.items);
    map_free(&catalog->site_numbers);
    map_free(&catalog->sites_at_addresses);
    map_free(&catalog->module_numbers);
    map_free(&catalog->function_numbers);
    map_free(&catalog->wrapped_functions);
    map_free(&catalog->chain_starts);
    map_free(&catalog->header_verdicts);
}
