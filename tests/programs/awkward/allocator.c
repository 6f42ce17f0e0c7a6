/* A replacement of malloc with ordinary thread-local storage, as conda-forge's jemalloc has. */
#include <stdlib.h>

void *__libc_malloc(size_t size);

_Thread_local size_t allocated_bytes;

void *malloc(size_t size)
{
    allocated_bytes += size;
    return __libc_malloc(size);
}
