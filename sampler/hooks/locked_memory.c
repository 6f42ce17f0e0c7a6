/* mlockall() fails if all that the process has mapped exceeds `ulimit -l`. Where only the sampler's
 * mappings are to blame, the program's own are locked one by one. */
#include <errno.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/system_calls.h"
#include "base/table.h"
#include "sampler/core/own_memory.h"
#include "sampler/core/withdrawal.h"
#include "sampler/hooks/hooks.h"

/* The sampler's libc has a heap, which cannot be told from the program's memory. */
enum { UNTOLD_BYTES = 2 << 20, MOST_OWN_MODULES = 16 };

struct locking {
    struct extent modules[MOST_OWN_MODULES];
    size_t module_count;
    bool locks;
    int flags;
    size_t bytes;
};

static int note_module(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct locking *locking = data;
    struct extent extent = {module->dlpi_addr, 0};
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
         part++)
        if (part->p_type == PT_LOAD)
            extent.end = roundup(module->dlpi_addr + part->p_vaddr + part->p_memsz, getpagesize());
    /* Both namespaces share the loader. */
    if (extent.start != getauxval(AT_BASE))
        locking->modules[locking->module_count++] = extent;
    return locking->module_count == MOST_OWN_MODULES;
}

static void keep_if_first(struct extent *first, struct extent other, uintptr_t from)
{
    if (other.end > from && other.start < first->start)
        *first = other;
}

/* The first of the sampler's extents that reaches into `mapping`; or an empty one at its end. */
static struct extent first_own_in(const struct locking *locking, struct extent mapping)
{
    struct extent first = {mapping.end, mapping.end};
    for (size_t i = 0; i < locking->module_count; i++)
        keep_if_first(&first, locking->modules[i], mapping.start);
    for (uint32_t i = 0; i < own_memory_extent_count(); i++)
        keep_if_first(&first, own_memory_extent(i), mapping.start);
    return first;
}

static void visit_mapping(struct locking *locking, struct extent mapping)
{
    if (mapping.start == (uintptr_t)process.shm)
        return;
    for (struct extent own; mapping.start < mapping.end; mapping.start = own.end) {
        own = first_own_in(locking, mapping);
        size_t bytes = own.start > mapping.start ? own.start - mapping.start : 0;
        locking->bytes += bytes;
        if (bytes && locking->locks)
            syscall(SYS_mlock2, mapping.start, bytes,
                    locking->flags & MCL_ONFAULT ? MLOCK_ONFAULT : 0);
    }
}

/* Each line begins with "START-END ". */
static bool visit_mappings(struct locking *locking)
{
    long fd = syscall(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
    uintptr_t bounds[2] = {0};
    size_t field = 0;
    char text[512];
    for (long count; (count = syscall(SYS_read, fd, text, sizeof text)) > 0;)
        for (const char *at = text; at < text + count; at++)
            if (*at == '\n') {
                visit_mapping(locking, (struct extent){bounds[0], bounds[1]});
                bounds[0] = bounds[1] = field = 0;
            } else if (*at == '-' || *at == ' ') {
                field++;
            } else if (field < COUNT_OF(bounds)) {
                bounds[field] = bounds[field] * 16 + (*at <= '9' ? *at - '0' : *at - 'a' + 10);
            }
    return syscall(SYS_close, fd) == 0;
}

static bool lock_without_sampler(int flags)
{
    struct locking locking = {.flags = flags};
    struct rlimit limit = {0};
    dl_iterate_phdr(note_module, &locking);
    getrlimit(RLIMIT_MEMLOCK, &limit);
    if (!visit_mappings(&locking) || locking.bytes > limit.rlim_cur) {
        if (locking.bytes <= limit.rlim_cur + UNTOLD_BYTES)
            process.shm->notices[NOTICE_LOCKED_MEMORY] = true;
        return false;
    }
    locking.locks = true;
    return visit_mappings(&locking);
}

int hook_mlockall(int flags)
{
    int *error = real.errno_location(), before = *error, result = real.mlockall(flags);
    if (result == 0 || *error != ENOMEM || sampler_is_withdrawn() || !lock_without_sampler(flags))
        return result;
    *error = before;
    return flags & MCL_FUTURE ? real.mlockall(flags & ~MCL_CURRENT) : 0;
}
