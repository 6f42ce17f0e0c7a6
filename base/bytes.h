/* A buffer that grows. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Owned, growing bytes; all zeros is empty. */
struct bytes {
    unsigned char *data;
    size_t size;
    size_t capacity;
};

/* Room for `size` more bytes at the end. The caller adds what it uses to the size. */
unsigned char *bytes_reserve(struct bytes *bytes, size_t size);
void bytes_append(struct bytes *bytes, const void *data, size_t size);
void bytes_free(struct bytes *bytes);
#define AUTO_BYTES __attribute__((cleanup(bytes_free)))
