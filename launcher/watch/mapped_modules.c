#include "launcher/watch/mapped_modules.h"

#include <limits.h>

#include "launcher/job/containers.h"
#include "symbolize/elf_file.h"

mapping_list mappings_read(pid_t pid)
{
    mapping_list mappings = {0};
    AUTO_FREE char *maps_path = formatted("/proc/%d/maps", pid);
    AUTO_FCLOSE FILE *maps = fopen(maps_path, "re");
    AUTO_FREE char *line = NULL;
    for (size_t size; maps && getline(&line, &size, maps) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        const char *path = strstr(line, "[vdso]") ? "[vdso]" : strchr(line, '/');
        if (!path)
            continue;
        char *at;
        struct mapping *mapping = ARRAY_ADD(mappings);
        mapping->path = xstrdup(path);
        mapping->start = strtoull(line, &at, 16);
        mapping->end = strtoull(at + strlen("-"), &at, 16);
        mapping->is_writable = at[strlen(" r")] == 'w';
        mapping->is_executable = at[strlen(" rw")] == 'x';
        mapping->offset = strtoull(at + strlen(" rwxp "), &at, 16);
        mapping->inode = strtoull(at + 1 + strcspn(at + 1, " "), NULL, 10);
    }
    return mappings;
}

void mappings_free(mapping_list *mappings)
{
    ARRAY_EACH (mapping, *mappings)
        free(mapping->path);
    free(mappings->items);
}

/* For a file whose program headers were moved, or are in no segment. The caller frees them. */
static ElfW(Phdr) * headers_from_file(pid_t pid, const char *path, size_t *count)
{
    AUTO_CLOSE int fd = process_open_file(pid, path);
    Elf *elf = elf_file_from_descriptor(fd);
    const ElfW(Phdr) *headers = elf64_getphdr(elf);
    if (!headers || elf_getphdrnum(elf, count) != 0)
        *count = 0;
    size_t size = *count * sizeof *headers;
    ElfW(Phdr) *copy = size ? xmemdup(headers, size, size) : NULL;
    elf_end(elf);
    return copy;
}

/* The mappings of one file, which follow each other. */
struct placement {
    struct mapping lowest;
    uintptr_t end; /* 0 until its code has been seen */
};

/* Several segments can start in the file's first page, so only the lowest mapping gives the bias.
 */
static bool find_extent(struct memory *memory, struct loaded_module *module, struct placement *file)
{
    bool has_bias = false;
    ElfW(Phdr) segment;
    for (size_t i = 0; module_read_segment(memory, module, i, &segment); i++) {
        if (segment.p_type != PT_LOAD)
            continue;
        if (!has_bias)
            module->bias =
                file->lowest.start - file->lowest.offset - (segment.p_vaddr - segment.p_offset);
        has_bias = true;
        file->end = MAX(file->end, module->bias + segment.p_vaddr + segment.p_memsz);
    }
    return has_bias;
}

static struct code_range *add_module(struct code_map *map, struct shm *shm, struct memory *memory,
                                     struct placement *file)
{
    const struct mapping *lowest = &file->lowest;
    struct loaded_module module = {.path = lowest->path,
                                   .flags = lowest->path[0] == '[' ? MODULE_VDSO : 0};
    AUTO_FREE ElfW(Phdr) *copy = NULL;
    if (lowest->offset || !module_read_elf_header(memory, lowest->start, &module))
        copy = headers_from_file(memory->pid, lowest->path, &module.header_count);
    module.header_copy = copy;
    if (!find_extent(memory, &module, file))
        return NULL;
    /* Modules that lie where they were linked for all have a bias of 0. */
    for (const struct code_range *known = map->ranges; known < map->ranges + map->count; known++)
        if (known->bias == module.bias && known->start < file->end && known->end > lowest->start)
            return NULL;
    return code_map_add(map, shm, memory, &module);
}

struct code_range *mapped_modules_add(struct code_map *map, struct shm *shm, struct memory *memory,
                                      mirror_list *mirrors)
{
    AUTO_FREE char *program_link = formatted("/proc/%d/exe", memory->pid);
    char program[PATH_MAX] = "";
    bool has_program = readlink(program_link, program, sizeof program - 1) > 0;
    mapping_list mappings = mappings_read(memory->pid);
    if (mirrors)
        mirrors_update(mirrors, &mappings, memory);
    memory_forget(memory);
    struct placement file = {.lowest.path = ""};
    struct code_range *program_range = NULL;
    ARRAY_EACH (mapping, mappings) {
        if (strcmp(mapping->path, file.lowest.path) != 0 ||
            (file.end && mapping->start >= file.end))
            file = (struct placement){.lowest = *mapping};
        if (file.end || !mapping->is_executable)
            continue;
        file.end = mapping->end;
        struct code_range *range = add_module(map, shm, memory, &file);
        if (range && has_program && strcmp(mapping->path, program) == 0)
            program_range = range;
    }
    mappings_free(&mappings);
    return program_range;
}
