#include "base/bytes.h"

#include "base/support.h"

unsigned char *bytes_reserve(struct bytes *bytes, size_t size)
{
    if (!bytes->data || bytes->capacity - bytes->size < size) {
        bytes->capacity = MAX(bytes->size + size, bytes->capacity * 2 + 64);
        bytes->data = xrealloc(bytes->data, bytes->capacity);
    }
    return bytes->data + bytes->size;
}

void bytes_append(struct bytes *bytes, const void *data, size_t size)
{
    if (size)
        memcpy(bytes_reserve(bytes, size), data, size);
    bytes->size += size;
}

void bytes_free(struct bytes *bytes)
{
    free(bytes->data);
    *bytes = (struct bytes){0};
}
