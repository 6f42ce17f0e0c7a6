#include "reports/catalog.h"

#include "reports/mpi_names.h"

/* 64 bits make a collision among a million names a one in ten million chance. */
static uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; text && *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    return (hash ^ hash >> 29) * UINT64_C(0xbf58476d1ce4e5b9) + 1;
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
    module->name = file_name(module->identity.path);
    module->group = groups_classify(catalog->groups, module->name, NULL);
    /* The runtimes' DWARF is large, and their inlined frames are rolled up anyway. */
    module->names = (struct name_store){.folder = catalog->folder,
                                        .module = &module->identity,
                                        .wants_source = module->group == GROUP_USER};
    *ARRAY_ADD(catalog->modules) = module;
    *number = catalog->modules.count;
    return *number - 1;
}

static uint32_t *function_number(struct catalog *catalog, const char *module, const char *name,
                                 const char *file, unsigned line)
{
    return map_at(&catalog->function_numbers, line & INT32_MAX,
                  hash_text(hash_text(hash_text(1, module), name), file));
}

uint32_t catalog_bracket_row(struct catalog *catalog, const char *name, unsigned group)
{
    uint32_t *number = function_number(catalog, NULL, name, NULL, 0);
    if (!*number) {
        *ARRAY_ADD(catalog->functions) = (struct function){.name = xstrdup(name), .group = group};
        *number = catalog->functions.count;
    }
    return *number - 1;
}

uint32_t catalog_marker(struct catalog *catalog, enum marker marker)
{
    static const char *const names[MARKER_COUNT] = {
        [MARKER_CUT] = "[cut]",
        [MARKER_GENERATED_CODE] = "[generated code]",
        [MARKER_NOT_SAMPLED] = "[not sampled]",
        [MARKER_TABLE_FULL] = "[table full]",
        [MARKER_WAITING_FOR_CORE] = "[waiting for a core]",
        [MARKER_BLOCKED] = "[blocked]",
        [MARKER_OUTSIDE_PROGRAM] = "[outside the program]",
        [MARKER_KERNEL] = "[kernel]",
        [MARKER_MPI_SYNC] = "[sync]",
    };
    return catalog_bracket_row(catalog, names[marker],
                               marker == MARKER_GENERATED_CODE ? GROUP_USER : GROUP_ETC);
}

static uint32_t function_of(struct catalog *catalog, const struct catalog_module *module,
                            const struct source_frame *frame)
{
    /* An MPI function is one function, whichever library holds its binding. */
    AUTO_FREE char *mpi_name = mpi_c_name(frame->name, module->group == GROUP_MPI);
    const char *name = mpi_name ? mpi_name : frame->name;
    uint32_t *number = mpi_name
                           ? function_number(catalog, "MPI", name, NULL, 0)
                           : function_number(catalog, module->name, name, frame->file, frame->line);
    if (!*number) {
        *ARRAY_ADD(catalog->functions) = (struct function){
            xstrdup(name), module->name, frame->file ? xstrdup(frame->file) : NULL, frame->line,
            groups_classify(catalog->groups, module->name, name)};
        *number = catalog->functions.count;
    }
    return *number - 1;
}

const uint32_t *catalog_chain(struct catalog *catalog, uint32_t number, uint64_t address)
{
    uint32_t *start = map_at(&catalog->chain_starts, number, address);
    if (*start)
        return &catalog->chains.items[*start - 1];
    *start = catalog->chains.count + 1;
    struct catalog_module *module = catalog->modules.items[number];
    const source_frames *frames = name_store_find(&module->names, address);
    *ARRAY_ADD(catalog->chains) = frames ? frames->count : 1;
    if (frames) {
        ARRAY_EACH (frame, *frames)
            *ARRAY_ADD(catalog->chains) = function_of(catalog, module, frame);
    } else {
        AUTO_FREE char *name = formatted("[unnamed code in %s]", module->name);
        *ARRAY_ADD(catalog->chains) =
            function_of(catalog, module, &(struct source_frame){.name = name});
        module->lacks_names = true;
    }
    return &catalog->chains.items[*start - 1];
}

struct catalog catalog_new(const char *folder, const struct groups *groups)
{
    struct catalog catalog = {.folder = folder, .groups = groups};
    ARRAY_ADD(catalog.sites)->function = NO_FUNCTION;
    return catalog;
}

uint32_t catalog_site(struct catalog *catalog, uint32_t module, uint64_t address)
{
    uint32_t known = *map_at(&catalog->site_numbers, module + 1, address);
    if (known)
        return known;
    const uint32_t *chain = catalog_chain(catalog, module, address);
    const source_frames *frames = name_store_find(&catalog->modules.items[module]->names, address);
    uint32_t level = chain[0] - 1;
    while (frames && level && frames->items[level].file &&
           (starts_with(frames->items[level].file, "/usr/include/") ||
            starts_with(frames->items[level].file, "/usr/lib/") ||
            starts_with(frames->items[level].file, "/usr/bin/../")))
        level--;
    struct site site = {chain[1 + level], frames ? frames->items[level].at_file : NULL,
                        frames ? frames->items[level].at_line : 0};
    /* Without a line, two calls in one function could not be told apart anyway. */
    uint32_t *number = map_at(&catalog->site_numbers, 0, (uint64_t)site.function << 32 | site.line);
    if (!*number) {
        *number = catalog->sites.count;
        *ARRAY_ADD(catalog->sites) = site;
    }
    known = *number;
    return *map_at(&catalog->site_numbers, module + 1, address) = known;
}

uint32_t catalog_vanished_callee(struct catalog *catalog, uint32_t caller, uint64_t address,
                                 uint32_t library, uint32_t seen)
{
    const struct catalog_module *module = catalog->modules.items[library];
    const char *name = catalog->functions.items[seen].name;
    /* A program's own code may be a callback. A public name is the function itself under another of
     * its names. The loader comes between at the first call. */
    if (caller == library || module->group == GROUP_USER || starts_with(module->name, "ld-") ||
        (!starts_with(name, "__") && !strstr(name, "+0x")))
        return NO_FUNCTION;
    const source_frames *frames = name_store_find(&catalog->modules.items[caller]->names, address);
    char *callee = frames ? frames->items[frames->count - 1].callee : NULL;
    if (!callee || strcmp(callee, name) == 0)
        return NO_FUNCTION;
    return function_of(catalog, module, &(struct source_frame){.name = callee});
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
        if (starts_with((*module)->name, "libc.so") || starts_with((*module)->name, "libc-2."))
            libc = *module;
    }
    return libc;
}

uint32_t catalog_sync_function(struct catalog *catalog, uint32_t mpi_function)
{
    struct function function = catalog->functions.items[mpi_function];
    AUTO_FREE char *name = concat(function.name, "(sync)", NULL);
    uint32_t *number = function_number(catalog, "MPI", name, NULL, 0);
    if (!*number) {
        *ARRAY_ADD(catalog->functions) =
            (struct function){xstrdup(name), function.module, .group = GROUP_MPI_SYNC};
        *number = catalog->functions.count;
    }
    return *number - 1;
}

uint32_t catalog_wrapped_function(struct catalog *catalog, const char *name, enum call_group group)
{
    struct source_frame frame = {.name = xstrndup(name, strcspn(name, "("))};
    uint32_t function = function_of(catalog, library_for(catalog, group), &frame);
    free(frame.name);
    return strchr(name, '(') ? catalog_sync_function(catalog, function) : function;
}

void catalog_free(struct catalog *catalog)
{
    ARRAY_EACH (module, catalog->modules) {
        name_store_close(&(*module)->names);
        free((*module)->identity.path);
        free((*module)->identity.id);
        free(*module);
    }
    ARRAY_EACH (function, catalog->functions) {
        free(function->name);
        free(function->file);
    }
    free(catalog->modules.items);
    free(catalog->functions.items);
    free(catalog->chains.items);
    free(catalog->sites.items);
    map_free(&catalog->site_numbers);
    map_free(&catalog->module_numbers);
    map_free(&catalog->function_numbers);
    map_free(&catalog->chain_starts);
}
