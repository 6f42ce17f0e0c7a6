/* Cancellations and exceptions pass through hooks and wrappers. An unwinder that finds its tables
 * with dl_iterate_phdr() sees only its own namespace, so it is shown the sampler first. */
#include "base/libraries.h"
#include "base/table.h"
#include "sampler/core/withdrawal.h"
#include "sampler/hooks/hooks.h"
#include "sampler/loader/modules.h"

/* The linker's name for this library's own header. */
extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

/* Other callers expect the program first. */
static bool is_unwinder(uintptr_t address)
{
    const struct code_range *range = code_map_find(&process.map, address);
    if (!range && !sampler_is_withdrawn() && modules_catch_up())
        range = code_map_find(&process.map, address);
    if (!range || !range->module)
        return false;
    uint32_t path = process.shm->modules[range->module - 1].path;
    return library_is(&process.shm->paths[path % SHM_PATH_BYTES], UNWINDERS);
}

struct detour detour_dl_iterate_phdr(module_visitor *visitor, void *data, uintptr_t caller)
{
    struct dl_phdr_info sampler = {
        .dlpi_addr = (ElfW(Addr)) & __ehdr_start,
        .dlpi_name = SAMPLER_LIBRARY,
        .dlpi_phdr = (const ElfW(Phdr) *)((const char *)&__ehdr_start + __ehdr_start.e_phoff),
        .dlpi_phnum = __ehdr_start.e_phnum};
    /* Without the later members, an unwinder keeps off its cache, which needs the loader's lock. */
    size_t size = offsetof(struct dl_phdr_info, dlpi_adds);
    int result = is_unwinder(caller) ? visitor(&sampler, size, data) : 0;
    /* libc lists the namespace of its caller. */
    return (struct detour){result ? NULL : (void *)real.dl_iterate_phdr, result};
}
