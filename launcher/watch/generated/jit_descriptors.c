#include "launcher/watch/generated/jit_descriptors.h"

#include "base/map.h"
#include "base/words.h"
#include "launcher/job/containers.h"
#include "launcher/watch/mapped_modules.h"
#include "shm/generated_code.h"
#include "symbolize/elf_file.h"

/* For each file, its descriptor's distance from where its first byte is mapped; or 0. */
static ARRAY(uint64_t) distances;
static struct map file_numbers;

static uint64_t search_table(Elf *elf, Elf_Scn *table, const GElf_Shdr *header)
{
    Elf_Data *symbols = elf_getdata(table, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
        /* Its size spares reading nearly all of the names. */
        bool may_be_it = GELF_ST_TYPE(symbol.st_info) == STT_OBJECT &&
                         symbol.st_shndx != SHN_UNDEF &&
                         symbol.st_size >= sizeof(struct jit_descriptor);
        const char *name = may_be_it ? elf_strptr(elf, header->sh_link, symbol.st_name) : NULL;
        if (name && strcmp(name, "__jit_debug_descriptor") == 0)
            return symbol.st_value;
    }
    return 0;
}

static uint64_t search_file(pid_t pid, const char *path)
{
    AUTO_CLOSE int fd = process_open_file(pid, path);
    Elf *elf = elf_file_from_descriptor(fd);
    uint64_t address = 0;
    GElf_Shdr header;
    for (Elf_Scn *table = NULL; !address && (table = elf_nextscn(elf, table));)
        if (gelf_getshdr(table, &header) &&
            (header.sh_type == SHT_DYNSYM || header.sh_type == SHT_SYMTAB))
            address = search_table(elf, table, &header);
    GElf_Phdr first;
    bool is_found = address && elf_file_segment(elf, PT_LOAD, &first);
    elf_end(elf);
    return is_found ? address - (first.p_vaddr - first.p_offset) : 0;
}

static uint64_t distance_in(pid_t pid, const struct mapping *file, struct allowance *allowance)
{
    uint32_t *number = map_at(&file_numbers, 0, hash_text(file->inode, file->path));
    if (*number)
        return distances.items[*number - 1];
    int64_t began_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t distance = *ARRAY_ADD(distances) = search_file(pid, file->path);
    *number = distances.count;
    allowance->began_cpu_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns;
    return distance;
}

void jit_descriptors_find(pid_t pid, struct shm_code_space *space, struct allowance *allowance)
{
    mapping_list mappings = mappings_read(pid);
    const struct mapping *lowest = NULL;
    size_t count = 0;
    bool has_code = false;
    ARRAY_EACH (mapping, mappings) {
        if (!lowest || strcmp(mapping->path, lowest->path) != 0 ||
            (has_code && !mapping->offset && !mapping->is_writable)) {
            lowest = mapping;
            has_code = false;
        }
        if (has_code || !mapping->is_executable || lowest->offset)
            continue;
        has_code = true;
        uint64_t distance = distance_in(pid, lowest, allowance);
        if (distance && count < SHM_MAX_JIT_DESCRIPTORS)
            space->descriptors[count++] = lowest->start + distance;
    }
    while (mappings.count && count < SHM_MAX_JIT_DESCRIPTORS)
        space->descriptors[count++] = 0;
    mappings_free(&mappings);
}
