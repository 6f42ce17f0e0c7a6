/* Whether the kernel would accept a pointer that the program gave to a hook. Where it would not,
 * the real function fails with EFAULT, so the hook must not crash. Makes only system calls. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool own_pointer_is_readable(const void *pointer, size_t size);
/* May overwrite the bytes, of which there are at least 8. */
bool own_pointer_is_writable(void *pointer, size_t size);
