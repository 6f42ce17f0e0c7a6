/* Which module's code lies at which address in one process. Readers take no lock: a range is
 * filled in before `end` is set, and `end` is cleared before anything else changes.
 * Runs in the signal handler: reads through `struct memory` and calls string functions. */
#pragma once

#include <link.h>

#include "shm/registry.h"
#include "unwind/memory.h"

enum { MAX_CODE_RANGES = 4096 };

struct code_range {
    uintptr_t start;
    _Atomic uintptr_t end;
    uintptr_t bias; /* run-time address less ELF address */
    /* The sorted index of .eh_frame: pairs of 32-bit offsets from `index_base`. */
    uintptr_t index;
    uintptr_t index_base;
    size_t index_entries;
    /* The segment that holds the index and .eh_frame. */
    uintptr_t tables_start;
    uintptr_t tables_end;
    uint64_t owner; /* for whoever added the range, to find it again */
    uint32_t module;
    bool is_runtime;            /* calls from it are put down to its caller */
    bool permanent;             /* never unloaded, so its tables can be read directly */
    bool keeps_frame_pointers;  /* Go, which has no .eh_frame */
    bool embeds_generated_code; /* what has no table in it is walked like generated code */
};

struct code_map {
    _Atomic uint32_t count;
    _Atomic uint32_t generation; /* changes with every range added or removed */
    struct code_range ranges[MAX_CODE_RANGES];
};

const struct code_range *code_map_find(const struct code_map *map, uintptr_t address);

/* A module as it is loaded. */
struct loaded_module {
    const char *path;
    unsigned flags;
    uintptr_t bias;
    uintptr_t headers; /* the address of its program headers */
    size_t header_count;
    const ElfW(Phdr) * header_copy; /* if not NULL, it is read instead of that address */
    bool permanent;
};

/* Whether this is an ELF header whose page also holds the program headers. If they lie further on
 * in the file, only they themselves say where they are loaded. */
bool elf_header_leads_to_program_headers(const ElfW(Ehdr) * header);
/* Fills in `headers` and `header_count` from the ELF header at `address`, if such a one is there.
 */
bool module_read_elf_header(struct memory *memory, uintptr_t address, struct loaded_module *module);
/* One of its program headers. False behind the last. */
bool module_read_segment(struct memory *memory, const struct loaded_module *module, size_t index,
                         ElfW(Phdr) * segment);

/* Enters the module in `map` and in shared memory. One writer at a time. NULL if it has no code,
 * cannot be read or finds no room. */
struct code_range *code_map_add(struct code_map *map, struct shm *shm, struct memory *memory,
                                const struct loaded_module *module);
void code_map_remove(struct code_map *map, struct code_range *range);
