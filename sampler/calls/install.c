#include "sampler/calls/install.h"

#include "base/libraries.h"
#include "base/table.h"
#include "sampler/calls/wrappers.h"
#include "sampler/devices/devices.h"
#include "sampler/loader/dynamic_symbols.h"
#include "sampler/loader/library_segments.h"
#include "sampler/python/interpreter.h"
#include "sampler/regions/adapters.h"

static const struct wrapper_family *const families[] = {
    &mpi_family,  &openmp_family, &openmp_task_family, &openmp_wait_family,
    &wait_family, &io_family,     &heap_family};
static const struct wrapper *const adapters[] = {injection_wrappers, device_claim_wrappers,
                                                 caliper_wrappers,   foreign_wrappers,
                                                 function_wrappers,  perfflow_python_wrappers};

enum { MOST_ADAPTER_WRAPPERS = 256 };

/* The adapters' wrappers that are in place. */
static struct installed {
    const struct wrapper *wrapper;
    const struct link_map *definer;
} installed[MOST_ADAPTER_WRAPPERS];
static size_t installed_count;
static unsigned changes; /* of libraries' symbol tables */
static struct dynamic_symbols program;

static struct {
    uintptr_t start;
    size_t size;
} libc_code;

static bool is_installed(const struct wrapper *wrapper)
{
    for (size_t i = 0; *wrapper->original && i < installed_count; i++)
        if (installed[i].wrapper == wrapper)
            return true;
    return false;
}

static void note_libc(const struct link_map *map, const struct dynamic_symbols *table)
{
    const void *function = dynamic_symbols_find(table, "gnu_get_libc_version");
    const ElfW(Phdr) *code =
        function && library_is(map->l_name, LIBC) ? library_segment(map, PT_LOAD, function) : NULL;
    if (code) {
        libc_code.start = map->l_addr + code->p_vaddr;
        libc_code.size = code->p_memsz;
    }
}

bool function_is_libcs(const void *function)
{
    return (uintptr_t)function - libc_code.start < libc_code.size;
}

/* A variable may bear a function's name. A hooked function's lies in the sampler. */
static bool is_code(const struct link_map *map, const void *address)
{
    const ElfW(Phdr) *segment = library_segment(map, PT_LOAD, address);
    return segment ? segment->p_flags & PF_X
                   : code_map_find(&process.map, (uintptr_t)address) != NULL;
}

void *program_variable(const struct dynamic_symbols *library, const char *name)
{
    void *copy = dynamic_symbols_find(&program, name);
    return copy ? copy : dynamic_symbols_find(library, name);
}

struct installation {
    struct definer definer;
    bool is_unlocked;
};

static bool unlock(struct installation *installation)
{
    const struct definer *definer = &installation->definer;
    return installation->is_unlocked || (installation->is_unlocked = dynamic_symbols_unlock(
                                             definer->map, &definer->symbols, true));
}

/* Programs that were linked long ago get older versions, which are wrapped too. */
static void bind(struct installation *installation, const struct wrapper_family *family,
                 const struct wrapped_function *function)
{
    const struct definer *definer = &installation->definer;
    uint32_t cursor = 0;
    for (void *original;
         (original = dynamic_symbols_next(&definer->symbols, function->symbol, &cursor));) {
        struct binding binding = {family->wrapper, original, .function = function,
                                  .definer = definer->map, .is_glibcs = definer->is_glibc};
        if (bindings_hold_entry(original) || !is_code(definer->map, original) ||
            (family->admits && !family->admits(&binding, definer)) || !unlock(installation))
            continue;
        void *entry = bindings_add(&binding);
        if (entry)
            dynamic_symbols_replace(&definer->symbols, function->symbol, original, entry);
        else
            process.shm->notices[NOTICE_BINDINGS_FULL] = true;
    }
}

static void install_adapter(struct installation *installation, const struct wrapper *wrapper)
{
    const struct definer *definer = &installation->definer;
    void *original = dynamic_symbols_find(&definer->symbols, wrapper->symbol);
    if (!original || is_installed(wrapper) || installed_count == COUNT_OF(installed) ||
        (wrapper->replacement && !is_code(definer->map, original)) || !unlock(installation))
        return;
    *wrapper->original = original;
    installed[installed_count++] = (struct installed){wrapper, definer->map};
    if (wrapper->replacement)
        dynamic_symbols_redirect(&definer->symbols, wrapper->symbol, wrapper->replacement);
}

void wrappers_install(const struct link_map *map, bool is_programs)
{
    /* The program's calls to its own functions go through no table. */
    if (!map->l_name[0])
        program = dynamic_symbols_of(map);
    if (!map->l_name[0] || library_is(map->l_name, INJECTED_PRUN_LIBRARIES "," LOADERS))
        return;
    struct installation installation = {.definer = {map, dynamic_symbols_of(map),
                                                    library_is(map->l_name, GLIBC_PARTS),
                                                    !libc_code.size}};
    if (!libc_code.size)
        note_libc(map, &installation.definer.symbols);
    TABLE_EACH (family, families) {
        bool is_on = group_is_on((*family)->group);
        /* Those that are always on come first. */
        for (const struct wrapped_function *function = (*family)->functions;
             function->symbol && (is_on || function->is_always_on); function++)
            bind(&installation, *family, function);
    }
    TABLE_EACH (adapter, adapters)
        for (const struct wrapper *wrapper = *adapter; is_programs && wrapper->symbol; wrapper++)
            if (wrapper->is_always_on || group_is_on(wrapper->group))
                install_adapter(&installation, wrapper);
    changes += installation.is_unlocked;
    if (installation.is_unlocked)
        dynamic_symbols_unlock(map, &installation.definer.symbols, false);
}

static void *replacement_for(void *original, const char *symbol)
{
    for (size_t i = 0; i < installed_count; i++)
        if (*installed[i].wrapper->original == original && installed[i].wrapper->replacement)
            return installed[i].wrapper->replacement;
    return bindings_entry_for(original, symbol);
}

static bool is_listed(const struct link_map *first, const struct link_map *wanted)
{
    while (first && first != wanted)
        first = first->l_next;
    return first;
}

/* A library may have been unloaded and loaded again, even at the same addresses. Returns whether
 * any wrapper has lost its place. */
static bool forget_unloaded(const struct link_map *first)
{
    size_t count_before = installed_count;
    const struct link_map *definer = NULL;
    struct dynamic_symbols table = {0};
    for (size_t i = installed_count; i--;) {
        const struct wrapper *wrapper = installed[i].wrapper;
        if (installed[i].definer != definer) {
            definer = installed[i].definer;
            table = is_listed(first, definer) ? dynamic_symbols_of(definer)
                                              : (struct dynamic_symbols){0};
        }
        if (dynamic_symbols_find(&table, wrapper->symbol) !=
            (wrapper->replacement ? wrapper->replacement : *wrapper->original))
            installed[i] = installed[--installed_count];
    }
    return installed_count < count_before;
}

static bool is_still_bound(const struct link_map *first, const struct binding *binding)
{
    if (!is_listed(first, binding->definer))
        return false;
    struct dynamic_symbols table = dynamic_symbols_of(binding->definer);
    uint32_t cursor = 0;
    return bindings_hold_entry(dynamic_symbols_next(&table, binding->function->symbol, &cursor));
}

/* The same for bindings. One of each library's tells for all. */
static bool release_unloaded(const struct link_map *first)
{
    bool any = false;
    const struct link_map *checked = NULL;
    for (unsigned number = 0; number < bindings_count(); number++) {
        const struct binding *binding = bindings_at(number);
        if (!binding->definer || binding->definer == checked)
            continue;
        checked = binding->definer;
        if (!is_still_bound(first, binding)) {
            bindings_release(checked);
            any = true;
        }
    }
    return any;
}

/* The loader appends to its list, so the new modules are those from the first difference on. */
static const struct link_map *first_new(const struct link_map *map)
{
    static uint64_t seen[MAX_CODE_RANGES + 1];
    const struct link_map *found = NULL;
    size_t count = 0;
    for (; map && count < MAX_CODE_RANGES; map = map->l_next) {
        uint64_t mark = hash_bytes((uintptr_t)map->l_ld, map->l_name, strlen(map->l_name));
        if (!found && seen[count] != mark)
            found = map;
        seen[count++] = mark;
    }
    seen[count] = 0;
    return found ? found : map;
}

/* A preloaded sampler hears nothing of other namespaces. */
static void *note_dlmopen(void *target, const char *symbol)
{
    (void)target;
    if (strcmp(symbol, "dlmopen") == 0)
        process.shm->notices[NOTICE_PRELOADED_DLMOPEN] = true;
    return NULL;
}

void wrappers_install_late(const struct link_map *first)
{
    const struct link_map *from = first_new(first);
    bool lost_bindings = release_unloaded(first);
    if (forget_unloaded(first) || lost_bindings)
        from = first;
    unsigned changes_before = changes;
    for (const struct link_map *map = from; map; map = map->l_next) {
        python_notice_module(map);
        wrappers_install(map, true);
        if (process.shm->call_groups && !library_is(map->l_name, PRUN_LIBRARIES))
            dynamic_symbols_rebind(map, note_dlmopen);
    }
    for (const struct link_map *map = from; changes != changes_before && map; map = map->l_next)
        dynamic_symbols_rebind(map, replacement_for);
}

/* The originals stay: at exit the loader announces modules that are still in use. */
void wrappers_forget(const struct link_map *map)
{
    bindings_release(map);
    for (size_t i = installed_count; i--;)
        if (installed[i].definer == map)
            installed[i] = installed[--installed_count];
}
