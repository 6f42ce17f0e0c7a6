/* The sampler's own mappings. They are zeroed, mostly untouched, and never count against the limit
 * of a program that locks its memory. Makes only system calls. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct extent {
    uintptr_t start;
    uintptr_t end;
};

/* For as long as the process lives, above `guard` bytes that are inaccessible. NULL if there is no
 * memory. */
void *own_memory_keep(size_t guard, size_t size);
/* The same, but the caller unmaps it soon. */
void *own_memory_borrow(size_t size);

/* All that is kept. An extent may be empty. */
uint32_t own_memory_extent_count(void);
struct extent own_memory_extent(uint32_t index);
