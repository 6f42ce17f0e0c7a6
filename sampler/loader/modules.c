/* Runs in the signal handler: makes system calls and calls string functions. The loader may be
 * changing its lists meanwhile, so they are read through `struct memory`. */
#include "sampler/loader/modules.h"

#include <dlfcn.h>
#include <limits.h>
#include <sched.h>
#include <sys/auxv.h>

#include "base/libraries.h"
#include "base/system_calls.h"
#include "base/table.h"
#include "sampler/core/process.h"
#include "sampler/core/thread.h"
#include "sampler/loader/library_segments.h"
#include "sampler/python/interpreter.h"

/* Whoever holds `busy` owns the rest, which is too big for the small stacks that call dlopen. */
static atomic_flag busy = ATOMIC_FLAG_INIT;
static struct memory memory;
static char name[PATH_MAX], path[2 * PATH_MAX];
static const struct link_map *followed_first, *followed_last;
static bool listed[MAX_CODE_RANGES];
static uint32_t own_range_count;

static bool try_lock(void)
{
    if (atomic_flag_test_and_set(&busy))
        return false;
    memory.pid = own_thread_id();
    memory.is_own = true;
    memory_forget(&memory);
    return true;
}

static void lock(void)
{
    while (!try_lock())
        sched_yield();
}

static bool read_entry(const struct link_map *address, struct link_map *entry)
{
    if (!memory_copy(&memory, (uintptr_t)address, entry, sizeof *entry))
        return false;
    for (size_t i = 0; i < sizeof name; i++)
        if (!memory_copy(&memory, (uintptr_t)entry->l_name + i, &name[i], 1) || !name[i])
            return !name[i];
    return false;
}

/* The loader reuses addresses, so the name is part of the key. */
static uint64_t owner_of(const struct link_map *entry)
{
    return hash_bytes((uintptr_t)entry->l_ld, name, strlen(name));
}

static struct code_range *range_of(uint64_t owner)
{
    for (uint32_t i = 0; i < process.map.count; i++)
        if (process.map.ranges[i].end && process.map.ranges[i].owner == owner)
            return &process.map.ranges[i];
    return NULL;
}

static const char *absolute_path(const char *relative)
{
    if (relative[0] == '/' || syscall(SYS_getcwd, path, PATH_MAX) <= 0)
        return relative;
    stpcpy(stpcpy(path + strlen(path), "/"), relative);
    return path;
}

static void describe_program(struct loaded_module *module)
{
    /* Without an interpreter's address, the kernel started the loader itself as the program. */
    ssize_t length = getauxval(AT_BASE) ? readlink("/proc/self/exe", path, PATH_MAX) : -1;
    if (length > 0)
        path[length] = '\0';
    module->path = length > 0 ? path : absolute_path((const char *)getauxval(AT_EXECFN));
    module->headers = getauxval(AT_PHDR);
    module->header_count = getauxval(AT_PHNUM);
}

static bool describe_library(const struct link_map *map, struct loaded_module *module)
{
    module->path = absolute_path(name);
    module->flags = library_is(name, PRUN_LIBRARIES) ? MODULE_SAMPLER : 0;
    struct header_record record;
    if (!memory_copy(&memory, (uintptr_t)library_header_record(map), &record, sizeof record) ||
        !record.headers)
        return module_read_elf_header(&memory, module->bias, module);
    module->headers = (uintptr_t)record.headers;
    module->header_count = record.count;
    return true;
}

/* `entry` is a copy of the public part of `map`. */
static struct code_range *add(const struct link_map *map, const struct link_map *entry,
                              bool permanent)
{
    struct code_range *range = range_of(owner_of(entry));
    if (range || !entry->l_ld || entry->l_addr == getauxval(AT_SYSINFO_EHDR))
        return range;
    struct loaded_module module = {.bias = entry->l_addr, .permanent = permanent};
    if (!name[0])
        describe_program(&module);
    else if (!describe_library(map, &module))
        return NULL;
    if (!(range = code_map_add(&process.map, process.shm, &memory, &module)))
        return NULL;
    range->owner = owner_of(entry);
    range->is_runtime = module.flags || library_is(name, RUNTIME_LIBRARIES);
    if (!name[0])
        thread_set_program(range->module);
    /* A preloaded sampler that learns of a library late cannot wrap its functions. */
    bool is_late = !permanent && process.misses_loads;
    if (is_late && library_is(name, ANY_MPI "," OPENMP_RUNTIMES))
        process.shm->notices[NOTICE_LATE_RUNTIME] = true;
    if (is_late && library_is(name, ANNOTATION_LIBRARIES))
        process.shm->notices[NOTICE_LATE_ANNOTATIONS] = true;
    if (library_is(name, ANY_MPI))
        thread_add_flag(SLOT_LOADED_MPI);
    return range;
}

static void drop(struct code_range *range)
{
    uintptr_t end = range->end;
    python_forget_code(range->start, end);
    code_map_remove(&process.map, range);
    rule_cache_forget(&process.cache, range->start, end);
}

/* Returns the last entry, or NULL if the list changed under us. */
static const struct link_map *add_list(const struct link_map *at, bool permanent)
{
    struct link_map entry;
    for (int left = MAX_CODE_RANGES; left && read_entry(at, &entry); left--, at = entry.l_next) {
        add(at, &entry, permanent);
        if (!entry.l_next)
            return at;
    }
    return NULL;
}

static void drop_unlisted(void)
{
    memset(listed, 0, process.map.count);
    struct link_map entry;
    int left = MAX_CODE_RANGES;
    for (const struct link_map *at = followed_first; at; at = entry.l_next) {
        if (!left-- || !read_entry(at, &entry))
            return;
        const struct code_range *range = range_of(owner_of(&entry));
        if (range)
            listed[range - process.map.ranges] = true;
    }
    for (uint32_t i = own_range_count; i < process.map.count; i++)
        if (process.map.ranges[i].end && !listed[i])
            drop(&process.map.ranges[i]);
}

static void rescan(void)
{
    drop_unlisted();
    followed_last = add_list(followed_first, false);
}

/* The sampler's copies of libc and libunwind run only for the sampler, so their frames count as its
 * own. The loader is the program's too. */
static void claim_own_libraries(void)
{
    const struct code_range *sampler = code_map_find(&process.map, (uintptr_t)modules_add_own);
    for (uint32_t i = 0; sampler && i < process.map.count; i++) {
        struct code_range *range = &process.map.ranges[i];
        if (range->end &&
            !library_is(&process.shm->paths[process.shm->modules[range->module - 1].path], LOADERS))
            range->module = sampler->module;
    }
}

void modules_add_own(void)
{
    Dl_info unused;
    struct link_map *self;
    lock();
    if (dladdr1(&process, &unused, (void **)&self, RTLD_DL_LINKMAP)) {
        library_segments_start(self);
        add_list(self, true);
        claim_own_libraries();
    }
    struct loaded_module vdso = {.path = "[vdso]",
                                 .flags = MODULE_VDSO,
                                 .bias = getauxval(AT_SYSINFO_EHDR),
                                 .permanent = true};
    if (module_read_elf_header(&memory, vdso.bias, &vdso))
        code_map_add(&process.map, process.shm, &memory, &vdso);
    own_range_count = process.map.count;
    atomic_flag_clear(&busy);
}

void modules_add(const struct link_map *map, bool permanent)
{
    struct link_map entry;
    lock();
    if (read_entry(map, &entry))
        add(map, &entry, permanent);
    atomic_flag_clear(&busy);
}

bool modules_remove(const struct link_map *map)
{
    struct link_map entry;
    lock();
    struct code_range *range = read_entry(map, &entry) ? range_of(owner_of(&entry)) : NULL;
    /* At exit the loader announces every module, while the program's code still runs. */
    bool goes = range && !range->permanent;
    if (goes)
        drop(range);
    atomic_flag_clear(&busy);
    return goes;
}

void modules_follow_list(const struct link_map *first)
{
    lock();
    followed_first = first;
    followed_last = add_list(first, true);
    atomic_flag_clear(&busy);
}

bool modules_catch_up(void)
{
    if (!followed_first || !try_lock())
        return false;
    /* Generated code is in no module at every sample, so first see whether the list has grown. */
    struct link_map last;
    uint32_t generation = process.map.generation;
    if (!memory_copy(&memory, (uintptr_t)followed_last, &last, sizeof last) || last.l_next)
        rescan();
    atomic_flag_clear(&busy);
    return generation != process.map.generation;
}

void modules_rescan(void)
{
    if (!followed_first)
        return;
    lock();
    rescan();
    atomic_flag_clear(&busy);
}

void modules_after_fork(void)
{
    atomic_flag_clear(&busy);
}
