#include "sampler/core/own_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/table.h"
#include "shm/layout.h"

/* A thread has its stack, its regions and its call paths. */
static struct extent kept[4 * SHM_MAX_THREADS];
static _Atomic uint32_t kept_count;

/* After mlockall(), a new mapping counts against the program's limit until it is unlocked, and can
 * meanwhile fail another thread's. So it starts as one page, and grows once that is unlocked.
 * MAP_STACK keeps huge pages away. */
static char *map_unlocked(size_t size)
{
    size_t page = getpagesize();
    char *seed =
        mmap(NULL, page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (seed == MAP_FAILED)
        return NULL;
    munlock(seed, page);
    char *grown = mremap(seed, page, size, MREMAP_MAYMOVE);
    if (grown != MAP_FAILED)
        return grown;
    munmap(seed, page);
    return NULL;
}

static char *map_behind_guard(size_t guard, size_t size)
{
    char *base = map_unlocked(guard + size);
    if (!base)
        return NULL;
    if (mprotect(base + guard, size, PROT_READ | PROT_WRITE) == 0)
        return base + guard;
    munmap(base, guard + size);
    return NULL;
}

void *own_memory_keep(size_t guard, size_t size)
{
    char *memory = map_behind_guard(guard, size);
    uint32_t index = memory ? atomic_fetch_add(&kept_count, 1) : UINT32_MAX;
    if (index < COUNT_OF(kept))
        kept[index] = (struct extent){(uintptr_t)memory - guard,
                                      roundup((uintptr_t)memory + size, getpagesize())};
    return memory;
}

void *own_memory_borrow(size_t size)
{
    return map_behind_guard(0, size);
}

uint32_t own_memory_extent_count(void)
{
    return MIN(atomic_load(&kept_count), COUNT_OF(kept));
}

struct extent own_memory_extent(uint32_t index)
{
    return kept[index].start ? kept[index] : (struct extent){0};
}
