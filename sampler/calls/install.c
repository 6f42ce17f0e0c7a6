#include "sampler/calls/install.h"

#include "base/libraries.h"
#include "base/table.h"
#include "sampler/calls/wrappers.h"
#include "sampler/loader/dynamic_symbols.h"
#include "sampler/loader/library_segments.h"
#include "sampler/regions/adapters.h"

static const struct wrapper *const families[] = {
    mpi_wrappers,      openmp_wrappers,  openmp_task_wrappers, wait_wrappers,
    variadic_wrappers, io_wrappers,      heap_wrappers,        injection_wrappers,
    caliper_wrappers,  foreign_wrappers, function_wrappers};

/* The wrappers that are in place. */
static struct installed {
    const struct wrapper *wrapper;
    const struct link_map *definer;
} installed[3 * CALL_COUNT];
static size_t installed_count;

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

void wrappers_install(const struct link_map *map)
{
    /* The program's calls to its own functions go through no table. */
    if (!map->l_name[0] || library_is(map->l_name, INJECTED_PRUN_LIBRARIES))
        return;
    struct dynamic_symbols table = dynamic_symbols_of(map);
    if (!libc_code.size)
        note_libc(map, &table);
    bool is_unlocked = false;
    TABLE_EACH (family, families)
        for (const struct wrapper *wrapper = *family; wrapper->symbol; wrapper++) {
            void *original = wrapper->is_always_on || group_is_on(wrapper->group)
                                 ? dynamic_symbols_find(&table, wrapper->symbol)
                                 : NULL;
            if (!original || is_installed(wrapper) || installed_count == COUNT_OF(installed) ||
                (*family == variadic_wrappers && !function_is_libcs(original)) ||
                (wrapper->replacement && !is_code(map, original)))
                continue;
            if (!is_unlocked && !(is_unlocked = dynamic_symbols_unlock(map, &table, true)))
                return;
            *wrapper->original = original;
            installed[installed_count++] = (struct installed){wrapper, map};
            if (wrapper->replacement)
                dynamic_symbols_redirect(&table, wrapper->symbol, wrapper->replacement);
        }
    if (is_unlocked)
        dynamic_symbols_unlock(map, &table, false);
}

static void *replacement_for(void *original)
{
    for (size_t i = 0; i < installed_count; i++)
        if (*installed[i].wrapper->original == original && installed[i].wrapper->replacement)
            return installed[i].wrapper->replacement;
    return NULL;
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

void wrappers_install_late(const struct link_map *first)
{
    const struct link_map *from = first_new(first);
    if (forget_unloaded(first))
        from = first;
    size_t count_before = installed_count;
    for (const struct link_map *map = from; map; map = map->l_next)
        wrappers_install(map);
    for (const struct link_map *map = from; installed_count > count_before && map;
         map = map->l_next)
        dynamic_symbols_rebind(map, replacement_for);
}

/* The originals stay: at exit the loader announces modules that are still in use. */
void wrappers_forget(const struct link_map *map)
{
    for (size_t i = installed_count; i--;)
        if (installed[i].definer == map)
            installed[i] = installed[--installed_count];
}
