/* Allocation that ends the program when memory runs out, under its customary GNU names. */
#pragma once

#include <stddef.h>

#define ALLOCATES __attribute__((returns_nonnull, warn_unused_result))

/* Has the program end in its own way instead. */
void allocation_on_failure(void (*end)(void));

_Noreturn void xmalloc_failed(size_t size);
ALLOCATES void *xmalloc(size_t size);
ALLOCATES void *xcalloc(size_t count, size_t size);
ALLOCATES void *xrealloc(void *block, size_t size);
/* `size` bytes, of which the first `copied` are from `source` and the rest are zero. */
ALLOCATES void *xmemdup(const void *source, size_t copied, size_t size);
ALLOCATES char *xstrdup(const char *text);
ALLOCATES char *xstrndup(const char *text, size_t most);

/* Joins the strings before the NULL. reconcat() then frees `old`, which may be one of them. */
ALLOCATES __attribute__((sentinel)) char *reconcat(char *old, ...);
#define concat(...) reconcat(NULL, __VA_ARGS__)
