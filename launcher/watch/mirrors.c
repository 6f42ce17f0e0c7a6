#include "launcher/watch/mirrors.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include "launcher/job/containers.h"
#include "shm/registry.h"

/* The kernel gives every process the same one. */
static const unsigned char *own_vdso(void)
{
    return (const unsigned char *)getauxval(AT_SYSINFO_EHDR);
}

static void unmap(const struct window *window)
{
    if (window->data != own_vdso())
        munmap((void *)window->data, window->end - window->start);
}

static bool is_of_module(const mapping_list *mappings, const struct mapping *mapping)
{
    ARRAY_EACH (other, *mappings)
        if (other->is_executable && strcmp(other->path, mapping->path) == 0)
            return true;
    return false;
}

/* Drops those that `mapping` has replaced, and returns whether it has one already. */
static bool make_room(mirror_list *mirrors, const struct mapping *mapping, uint64_t origin)
{
    for (size_t i = mirrors->windows.count; i--;) {
        struct window *window = &mirrors->windows.items[i];
        if (window->end <= mapping->start || window->start >= mapping->end)
            continue;
        if (window->start == mapping->start && window->end == mapping->end &&
            mirrors->origins.items[i] == origin)
            return true;
        unmap(window);
        *window = mirrors->windows.items[--mirrors->windows.count];
        mirrors->origins.items[i] = mirrors->origins.items[--mirrors->origins.count];
    }
    return false;
}

static const unsigned char *map_alike(pid_t pid, const struct mapping *mapping)
{
    if (mapping->path[0] == '[')
        return own_vdso();
    AUTO_CLOSE int fd = process_open_file(pid, mapping->path);
    void *data = mmap(NULL, mapping->end - mapping->start, PROT_READ, MAP_PRIVATE, fd,
                      (off_t)mapping->offset);
    return data == MAP_FAILED ? NULL : data;
}

void mirrors_update(mirror_list *mirrors, const mapping_list *mappings, struct memory *memory)
{
    ARRAY_EACH (mapping, *mappings) {
        uint64_t origin = hash_bytes(mapping->offset, mapping->path, strlen(mapping->path));
        if (make_room(mirrors, mapping, origin) || mapping->is_writable ||
            !is_of_module(mappings, mapping))
            continue;
        const unsigned char *data = map_alike(memory->pid, mapping);
        if (!data)
            continue;
        *ARRAY_ADD(mirrors->windows) = (struct window){mapping->start, mapping->end, data};
        *ARRAY_ADD(mirrors->origins) = origin;
    }
    memory->mirrors = mirrors->windows.items;
    memory->mirror_count = mirrors->windows.count;
}

void mirrors_free(mirror_list *mirrors)
{
    ARRAY_EACH (window, mirrors->windows)
        unmap(window);
    free(mirrors->windows.items);
    free(mirrors->origins.items);
}
