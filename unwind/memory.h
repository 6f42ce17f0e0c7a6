/* Reads a process's memory without ever faulting, whatever address a wrong unwind table leads to.
 * Runs in the signal handler: makes system calls and calls memcpy. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum { CHUNK_BYTES = 512, CHUNK_COUNT = 8 };

/* Addresses from `start` to `end` whose contents are known to be readable at `data`. */
struct window {
    uintptr_t start;
    uintptr_t end;
    const unsigned char *data;
};

struct memory {
    pid_t pid; /* of any thread in the process; a leader that has exited has no memory */
    bool is_own;
    bool stack_is_copy; /* the real stack has moved on, so only the window counts */
    struct window stack;
    struct window tables;
    /* For another process: our own mappings of its files. Reading one can fail, as a file can. */
    const struct window *mirrors;
    size_t mirror_count;
    /* The kernel copies everything else, a chunk at a time. */
    uintptr_t chunk_addresses[CHUNK_COUNT];
    unsigned char chunks[CHUNK_COUNT][CHUNK_BYTES];
};

static inline struct window window_in_place(uintptr_t start, uintptr_t end)
{
    return (struct window){start, end, (const unsigned char *)start};
}

static inline bool window_read(const struct window *window, uintptr_t address, uint64_t *word)
{
    if (address < window->start || address >= window->end || window->end - address < sizeof *word)
        return false;
    __builtin_memcpy(word, window->data + (address - window->start), sizeof *word);
    return true;
}

/* Call before each walk: chunks go stale. */
void memory_forget(struct memory *memory);
bool memory_copy(struct memory *memory, uintptr_t address, void *to, size_t size);
bool memory_read(struct memory *memory, uintptr_t address, uint64_t *word);

static inline bool memory_read_stack(struct memory *memory, uintptr_t address, uint64_t *word)
{
    return window_read(&memory->stack, address, word) ||
           (!memory->stack_is_copy && memory_copy(memory, address, word, sizeof *word));
}

bool own_page_is_readable(uintptr_t address);
