/* Containers and scope-bound cleanup for the two programs. Allocation exits
 * when memory runs out, so the sampler uses none of this. */
#pragma once

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/allocation.h"
#include "base/table.h"

/* A growable array; all zeros is an empty one. */
#define ARRAY(type)      \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

/* Evaluates to a pointer to a new, zeroed last item. Earlier pointers into the array go stale. */
#define ARRAY_ADD(array)                                                                     \
    ((array).items =                                                                         \
         array_make_room((array).items, (array).count, &(array).capacity, ITEM_SIZE(array)), \
     &(array).items[(array).count++])

#define ARRAY_EACH(item, array)                            \
    for (__typeof__(*(array).items) *item = (array).items; \
         (array).count && item < (array).items + (array).count; item++)

/* The array must have at least `kept` items. */
#define ARRAY_KEEP_LAST(array, kept)                                                          \
    (memmove((array).items, &(array).items[(array).count - (kept)], (kept)*ITEM_SIZE(array)), \
     (array).count = (kept))

#define ARRAY_SORT(array, compare) \
    ((array).count ? qsort((array).items, (array).count, ITEM_SIZE(array), compare) : (void)0)

#define ITEM_SIZE(array) sizeof(__typeof__(*(array).items))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline void *array_make_room(void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count == *capacity) {
        *capacity = count ? count * 2 : 8;
        items = xrealloc(items, *capacity * item_size);
    }
    memset((char *)items + count * item_size, 0, item_size);
    return items;
}

/* An allocated string. */
__attribute__((format(printf, 1, 0))) static inline char *vformatted(const char *format,
                                                                     va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        xmalloc_failed(strlen(format));
    return text;
}

__attribute__((format(printf, 1, 2))) static inline char *formatted(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = vformatted(format, arguments);
    va_end(arguments);
    return text;
}

static inline void cleanup_free(void *pointer)
{
    free(*(void **)pointer);
}

static inline void cleanup_close(const int *fd)
{
    int saved = errno;
    if (*fd >= 0)
        close(*fd);
    errno = saved;
}

static inline void cleanup_fclose(FILE **file)
{
    if (*file)
        fclose(*file);
}

#define AUTO_FREE __attribute__((cleanup(cleanup_free)))
#define AUTO_CLOSE __attribute__((cleanup(cleanup_close)))
#define AUTO_FCLOSE __attribute__((cleanup(cleanup_fclose)))
