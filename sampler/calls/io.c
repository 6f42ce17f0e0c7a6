/* Wrappers for -g io. stdio's own reads and writes pass no symbol, so its public functions are
 * wrapped too, and nothing is counted twice. */
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/table.h"
#include "sampler/calls/files.h"
#include "sampler/calls/install.h"
#include "sampler/calls/wrappers.h"

enum {
    NOT_A_FILE = -2,
    STREAM_MAGIC = 0xfbad, /* the upper half of the flags in each FILE of glibc's */
};

enum io_file {
    FILE_FD,
    FILE_NEW_FD,
    FILE_CLOSED_FD,
    FILE_MANY_FDS,
    FILE_STREAM,
    FILE_NEW_STREAM,
    FILE_CLOSED_STREAM,
    FILE_STDOUT,
};

enum io_bytes {
    BYTES_NONE,
    BYTES_RESULT,
    BYTES_PRINTED,
    BYTES_ITEMS,
    BYTES_CHECKED_ITEMS,
    BYTES_LINE,
    BYTES_TEXT,
    BYTES_TEXT_LINE,
    BYTES_CHARACTER,
};

#define SHAPE(name, shown, file, argument, bytes) \
    [CALL_##name] = {FILE_##file, argument, BYTES_##bytes},
static const struct io_shape {
    unsigned char file, argument, bytes;
} shapes[CALL_COUNT] = {IO_CALLS(SHAPE) VARIADIC_IO_CALLS(SHAPE)};

static long (*originals[CALL_COUNT])(SIX_WORDS);

/* A replacement may have streams of its own kind, or only share the name, as an old getline does.
 */
static bool is_libcs_stream(const FILE *stream)
{
    return (uintptr_t)stream % _Alignof(FILE) == 0 && own_page_is_readable((uintptr_t)stream) &&
           (unsigned)stream->_flags >> 16 == STREAM_MAGIC &&
           own_page_is_readable((uintptr_t)&stream->_fileno);
}

/* Both libcs are one build, so the layout is the same; fileno() would set errno. */
static int descriptor_of(long word, const void *function)
{
    const FILE *stream = (const FILE *)word;
    bool is_known = stream && (function_is_libcs(function) || is_libcs_stream(stream));
    return is_known && stream->_fileno >= 0 ? stream->_fileno : NOT_A_FILE;
}

static int descriptor_before(const struct io_shape *shape, const long *arguments,
                             const void *function)
{
    long argument = arguments[shape->argument];
    switch (shape->file) {
    case FILE_FD:
    case FILE_CLOSED_FD:
        return (int)argument < 0 ? NOT_A_FILE : (int)argument;
    case FILE_STREAM:
    case FILE_CLOSED_STREAM:
        return descriptor_of(argument, function);
    case FILE_STDOUT:
        return STDOUT_FILENO;
    case FILE_MANY_FDS:
        return -1;
    default:
        return NOT_A_FILE;
    }
}

static uint64_t bytes_of(const struct io_shape *shape, const long *arguments, long result)
{
    switch (shape->bytes) {
    case BYTES_RESULT:
        return MAX(result, 0);
    case BYTES_PRINTED:
        return MAX((int)result, 0);
    case BYTES_ITEMS:
        return result * arguments[1];
    case BYTES_CHECKED_ITEMS:
        return result * arguments[2];
    case BYTES_LINE:
        return result ? strlen((const char *)result) : 0;
    case BYTES_TEXT:
    case BYTES_TEXT_LINE:
        return (int)result < 0 || !arguments[0]
                   ? 0
                   : strlen((const char *)arguments[0]) + (shape->bytes == BYTES_TEXT_LINE);
    case BYTES_CHARACTER:
        return (int)result != EOF;
    default:
        return 0;
    }
}

CALLS_ORIGINALS_OF(IO) static long pass_on(long (*original)(SIX_WORDS), const long *a)
{
    long result = original(a[0], a[1], a[2], a[3], a[4], a[5]);
    KEEP_FRAME();
    return result;
}

static long wrap(enum call_id id, long (*original)(SIX_WORDS), const struct frame *caller,
                 const long *a)
{
    const struct io_shape *shape = &shapes[id];
    struct thread *thread = counting_thread();
    int fd = descriptor_before(shape, a, (void *)original);
    /* Another tool's wrapper may call on into the next. And of MPI's own I/O, only MPI-IO's is
     * the program's. */
    enum { UNWANTED = INSIDE(IO) | INSIDE(MPI) | INSIDE(WAIT) };
    struct call_path path = thread ? call_path_of(thread, caller, UNWANTED) : (struct call_path){0};
    bool counts = thread && !(path.inside & UNWANTED);
    uint32_t file = counts ? file_of_descriptor(fd) : 0;
    if (counts)
        thread->open_calls[FAMILY_IO] = caller->sp;
    /* Inside MPI-IO, the time is the MPI call's. */
    bool stands_alone = counts && !(path.inside & INSIDE(MPI_IO));
    int64_t start = call_begin(stands_alone ? thread : NULL, id, false);
    long result = pass_on(original, a);
    int64_t took = call_end(stands_alone ? thread : NULL, id, false, start);

    bool opens = shape->file == FILE_NEW_FD || shape->file == FILE_NEW_STREAM;
    if (opens)
        fd = shape->file == FILE_NEW_STREAM ? descriptor_of(result, (void *)original)
             : (int)result < 0              ? NOT_A_FILE
                                            : (int)result;
    if (shape->file != FILE_FD && shape->file != FILE_STREAM && shape->file != FILE_STDOUT)
        file_forget_descriptor(fd);
    if (counts) {
        thread->open_calls[FAMILY_IO] = 0;
        call_add_result(call_count(thread, &path, id, opens ? file_of_descriptor(fd) : file), took,
                        bytes_of(shape, a, result));
    }
    return result;
}

#define DEFINE_WRAPPER(name, ...)                                                            \
    static long wrap_##name(SIX_WORDS)                                                       \
    {                                                                                        \
        return wrap(CALL_##name, originals[CALL_##name], &(struct frame)ARCH_CALLER_FRAME(), \
                    (long[]){a0, a1, a2, a3, a4, a5});                                       \
    }
IO_CALLS(DEFINE_WRAPPER)

/* Variable arguments cannot be passed on, so each of these calls its twin that takes a va_list.
 * Only in libc are the two the same thing: another library's replacement of either must get the
 * calls that it gets without prun. What it then asks of libc is counted instead. */
#define TWINS(X) X(vfprintf) X(__vfprintf_chk) X(vprintf) X(__vprintf_chk) X(__isoc99_vfscanf)
static long (*twins[CALL_COUNT])(SIX_WORDS);

#define VARIADIC_BODY(name, twin, ...)                                                          \
    va_list rest;                                                                               \
    va_start(rest, format);                                                                     \
    int result = (int)wrap(CALL_##name, twins[CALL_##twin], &(struct frame)ARCH_CALLER_FRAME(), \
                           (long[6]){__VA_ARGS__, (long)&rest});                                \
    va_end(rest);                                                                               \
    return result

static int wrap_fprintf(long stream, long format, ...)
{
    VARIADIC_BODY(fprintf, vfprintf, stream, format);
}

static int wrap___fprintf_chk(long stream, long level, long format, ...)
{
    VARIADIC_BODY(__fprintf_chk, __vfprintf_chk, stream, level, format);
}

static int wrap_printf(long format, ...)
{
    VARIADIC_BODY(printf, vprintf, format);
}

static int wrap___printf_chk(long level, long format, ...)
{
    VARIADIC_BODY(__printf_chk, __vprintf_chk, level, format);
}

static int wrap___isoc99_fscanf(long stream, long format, ...)
{
    VARIADIC_BODY(__isoc99_fscanf, __isoc99_vfscanf, stream, format);
}

#define ROW(name, ...) \
    {#name, (void *)wrap_##name, (void **)&originals[CALL_##name], CALLS_IO, false},
#define TWIN_ROW(name) {#name, NULL, (void **)&twins[CALL_##name], CALLS_IO, false},
const struct wrapper io_wrappers[] = {IO_CALLS(ROW){0}};
const struct wrapper variadic_wrappers[] = {TWINS(TWIN_ROW) VARIADIC_IO_CALLS(ROW){0}};
