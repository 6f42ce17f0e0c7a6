/* Runs in the signal handler: reads through `struct memory` and calls string functions. */
#include "unwind/code_map.h"

#include "base/libraries.h"
#include "unwind/arch/arch.h"

enum { MAX_NOTE_BYTES = 4096 };

const struct code_range *code_map_find(const struct code_map *map, uintptr_t address)
{
    const struct code_range *end = map->ranges + MIN(atomic_load(&map->count), MAX_CODE_RANGES);
    for (const struct code_range *range = map->ranges; range < end; range++)
        if (address < atomic_load(&range->end) && address >= range->start)
            return range;
    return NULL;
}

bool elf_header_leads_to_program_headers(const ElfW(Ehdr) * header)
{
    return memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_phoff < SMALLEST_PAGE &&
           header->e_phnum * sizeof(ElfW(Phdr)) <= SMALLEST_PAGE - header->e_phoff;
}

bool module_read_elf_header(struct memory *memory, uintptr_t address, struct loaded_module *module)
{
    ElfW(Ehdr) header;
    if (!memory_copy(memory, address, &header, sizeof header) ||
        !elf_header_leads_to_program_headers(&header))
        return false;
    module->headers = address + header.e_phoff;
    module->header_count = header.e_phnum;
    return true;
}

bool module_read_segment(struct memory *memory, const struct loaded_module *module, size_t index,
                         ElfW(Phdr) * segment)
{
    if (index >= module->header_count)
        return false;
    if (!module->header_copy)
        return memory_copy(memory, module->headers + index * sizeof *segment, segment,
                           sizeof *segment);
    *segment = module->header_copy[index];
    return true;
}

static void read_notes(struct memory *memory, const ElfW(Phdr) * segment, struct code_range *range,
                       struct module_identity *identity, unsigned char *build_id)
{
    size_t alignment = segment->p_align == 8 ? 8 : 4;
    uintptr_t at = range->bias + segment->p_vaddr, end = at + MIN(segment->p_memsz, MAX_NOTE_BYTES);
    struct {
        ElfW(Nhdr) header;
        char name[4];
    } note;
    while (at + sizeof note <= end && memory_copy(memory, at, &note, sizeof note)) {
        uintptr_t body = roundup(at + sizeof note.header + note.header.n_namesz, alignment);
        size_t id_size = MIN(note.header.n_descsz, SHM_BUILD_ID_BYTES);
        if (memcmp(note.name, "GNU", 4) == 0 && note.header.n_type == NT_GNU_BUILD_ID &&
            memory_copy(memory, body, build_id, id_size))
            identity->build_id_size = id_size;
        if (memcmp(note.name, "Go\0", 4) == 0)
            range->keeps_frame_pointers = true;
        at = roundup(body + note.header.n_descsz, alignment);
    }
}

static void read_index_header(struct memory *memory, uintptr_t address, struct code_range *range)
{
    /* Every linker writes these encodings: version 1, a 32-bit pointer, count and entries. */
    static const unsigned char usual[] = {1, 0x1b, 0x03, 0x3b};
    struct {
        unsigned char encodings[4];
        int32_t frames;
        uint32_t count;
    } header;
    if (!memory_copy(memory, address, &header, sizeof header) ||
        memcmp(header.encodings, usual, sizeof usual) != 0)
        return;
    range->index_base = address;
    range->index = address + sizeof header;
    range->index_entries = header.count;
}

static void find_tables_segment(struct memory *memory, const struct loaded_module *module,
                                struct code_range *range)
{
    ElfW(Phdr) segment;
    for (size_t i = 0; module_read_segment(memory, module, i, &segment); i++) {
        uintptr_t start = range->bias + segment.p_vaddr, end = start + segment.p_filesz;
        if (segment.p_type == PT_LOAD && range->index >= start && range->index < end) {
            range->tables_start = start;
            range->tables_end = end;
        }
    }
}

static struct code_range *free_range(struct code_map *map)
{
    uint32_t count = atomic_load(&map->count);
    for (uint32_t i = 0; i < count; i++)
        if (!atomic_load(&map->ranges[i].end))
            return &map->ranges[i];
    return count < MAX_CODE_RANGES ? &map->ranges[atomic_fetch_add(&map->count, 1)] : NULL;
}

struct code_range *code_map_add(struct code_map *map, struct shm *shm, struct memory *memory,
                                const struct loaded_module *module)
{
    struct code_range *range = free_range(map);
    if (!range)
        return NULL;
    *range = (struct code_range){.start = UINTPTR_MAX,
                                 .bias = module->bias,
                                 .permanent = module->permanent,
                                 .embeds_generated_code = library_is(module->path, V8_HOSTS)};
    unsigned char build_id[SHM_BUILD_ID_BYTES];
    struct module_identity identity = {
        .path = module->path,
        .build_id = build_id,
        .flags = module->flags,
        .pid = memory->pid,
    };
    uintptr_t end = 0;
    ElfW(Phdr) segment;
    for (size_t i = 0; module_read_segment(memory, module, i, &segment); i++) {
        uintptr_t address = module->bias + segment.p_vaddr;
        identity.layout_hash = hash_bytes(identity.layout_hash, &segment, sizeof segment);
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X)) {
            range->start = MIN(range->start, address);
            end = MAX(end, address + segment.p_memsz);
        } else if (segment.p_type == PT_GNU_EH_FRAME) {
            read_index_header(memory, address, range);
        } else if (segment.p_type == PT_NOTE) {
            read_notes(memory, &segment, range, &identity, build_id);
        }
    }
    find_tables_segment(memory, module, range);
    if (!end || !(range->module = registry_add_module(shm, &identity)))
        return NULL;
    atomic_store(&range->end, end);
    atomic_fetch_add(&map->generation, 1);
    return range;
}

void code_map_remove(struct code_map *map, struct code_range *range)
{
    atomic_store(&range->end, 0);
    atomic_fetch_add(&map->generation, 1);
}
