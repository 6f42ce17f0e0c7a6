/* A library that comes before libc, and replaces the functions that its macros choose. Each says
 * that it was called. */
#undef _GNU_SOURCE
#define _POSIX_C_SOURCE 200112L /* which has no getline */
#include <malloc.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ANNOUNCE() (fputs("[replaced ", stdout), fputs(__func__, stdout), fputs("] ", stdout))

#define PRINT_LIST(stream)                      \
    char text[100];                             \
    ANNOUNCE();                                 \
    vsnprintf(text, sizeof text, format, rest); \
    int result = fputs(text, stream)

#define PRINT(stream)       \
    va_list rest;           \
    va_start(rest, format); \
    PRINT_LIST(stream);     \
    va_end(rest)

#ifdef VARIADIC
int printf(const char *format, ...)
{
    PRINT(stdout);
    return result;
}

int fprintf(FILE *stream, const char *format, ...)
{
    PRINT(stream);
    return result;
}

int __printf_chk(int level, const char *format, ...)
{
    PRINT(stdout);
    return result + level;
}

int __fprintf_chk(FILE *stream, int level, const char *format, ...)
{
    PRINT(stream);
    return result + level;
}

int fscanf(FILE *stream, const char *format, ...)
{
    (void)stream, (void)format;
    ANNOUNCE();
    return 1;
}
#endif

#ifdef TWINS
int vprintf(const char *format, va_list rest)
{
    PRINT_LIST(stdout);
    return result;
}

int vfprintf(FILE *stream, const char *format, va_list rest)
{
    PRINT_LIST(stream);
    return result;
}

int __vprintf_chk(int level, const char *format, va_list rest)
{
    PRINT_LIST(stdout);
    return result + level;
}

int __vfprintf_chk(FILE *stream, int level, const char *format, va_list rest)
{
    PRINT_LIST(stream);
    return result + level;
}

int vfscanf(FILE *stream, const char *format, va_list rest)
{
    (void)stream, (void)format, (void)rest;
    ANNOUNCE();
    return 1;
}
#endif

#ifdef STREAMS
/* A file system in user space, whose streams are small numbers. */
FILE *fopen(const char *path, const char *mode)
{
    (void)path, (void)mode;
    ANNOUNCE();
    return (FILE *)8;
}

int fclose(FILE *stream)
{
    ANNOUNCE();
    return stream == (FILE *)8 ? 0 : EOF;
}

/* These two only share a name with libc's functions. */
int getline(char *line, int limit, long flags)
{
    ANNOUNCE();
    *line = '\0';
    return limit + (int)flags;
}

int closefrom = 7;
#endif

void use_own_names(void)
{
#ifdef STREAMS
    char line[4];
    printf("%d %d\n", getline(line, sizeof line, 1), closefrom);
#endif
}

#ifdef HEAP
/* The loader and stdio allocate too, and only the program's blocks are this large. */
enum { LARGE = 100000 };

void *calloc(size_t count, size_t size)
{
    if (count * size > LARGE)
        ANNOUNCE();
    void *block = malloc(count * size);
    return block ? memset(block, 0, count * size) : NULL;
}

void *realloc(void *old, size_t size)
{
    if (size > LARGE)
        ANNOUNCE();
    void *block = malloc(size);
    size_t old_size = malloc_usable_size(old);
    if (block && old)
        memcpy(block, old, old_size < size ? old_size : size);
    free(old);
    return block;
}
#endif

#ifdef WAITS
int pthread_spin_lock(pthread_spinlock_t *lock)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    (void)lock;
    ANNOUNCE();
    return pthread_mutex_lock(&mutex);
}
#endif
