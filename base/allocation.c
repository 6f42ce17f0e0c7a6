#include "base/allocation.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Not 1, by which prun-report says that it found a regression. */
enum { EXIT_OUT_OF_MEMORY = 2 };

static void (*on_failure)(void);

void allocation_on_failure(void (*end)(void))
{
    on_failure = end;
}

void xmalloc_failed(size_t size)
{
    if (on_failure)
        on_failure();
    fprintf(stderr, "%s: out of memory allocating %zu bytes\n", program_invocation_short_name,
            size);
    exit(EXIT_OUT_OF_MEMORY);
}

static void *checked(void *block, size_t size)
{
    if (!block)
        xmalloc_failed(size);
    return block;
}

void *xmalloc(size_t size)
{
    return xrealloc(NULL, size);
}

void *xcalloc(size_t count, size_t size)
{
    return checked(count && size ? calloc(count, size) : calloc(1, 1), count * size);
}

void *xrealloc(void *block, size_t size)
{
    return checked(realloc(block, size ? size : 1), size);
}

void *xmemdup(const void *source, size_t copied, size_t size)
{
    void *block = xcalloc(1, size);
    return copied ? memcpy(block, source, copied) : block;
}

char *xstrdup(const char *text)
{
    return checked(strdup(text), strlen(text));
}

char *xstrndup(const char *text, size_t most)
{
    return checked(strndup(text, most), most);
}

char *reconcat(char *old, ...)
{
    va_list parts;
    size_t length = 0;
    va_start(parts, old);
    for (const char *part; (part = va_arg(parts, const char *));)
        length += strlen(part);
    va_end(parts);

    char *joined = xcalloc(length + 1, 1), *end = joined;
    va_start(parts, old);
    for (const char *part; (part = va_arg(parts, const char *));)
        end = stpcpy(end, part);
    va_end(parts);
    free(old);
    return joined;
}
