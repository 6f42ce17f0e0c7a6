/* Wrappers for -g io. stdio's own reads and writes pass no symbol, so its public functions are
 * wrapped too, and nothing is counted twice. */
#include <aio.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>
#include <wchar.h>

#include "base/table.h"
#include "sampler/calls/files.h"
#include "sampler/calls/streams.h"
#include "sampler/calls/variable_arguments.h"
#include "sampler/calls/wrappers.h"

/* What names a call's file. */
enum io_file {
    FILE_NONE,
    FILE_FD,
    FILE_CLOSED_FD,
    FILE_CLOSED_FDS, /* from this one up */
    FILE_NEW_FD,     /* the result */
    FILE_STREAM,
    FILE_CLOSED_STREAM,
    FILE_NEW_STREAM,
    FILE_STDIN,
    FILE_STDOUT,
    FILE_STDERR,
    FILE_FOLDER, /* a DIR */
    FILE_CLOSED_FOLDER,
    FILE_NEW_FOLDER,
    FILE_PATH,
    FILE_PATH_AT, /* a folder's descriptor, and a path behind it */
    FILE_REQUEST, /* a struct aiocb */
};

enum io_bytes {
    BYTES_NONE,
    BYTES_RESULT,
    BYTES_PRINTED,
    BYTES_ITEMS,
    BYTES_CHECKED_ITEMS,
    BYTES_LINE,
    BYTES_WIDE_LINE,
    BYTES_TEXT,
    BYTES_WIDE_TEXT,
    BYTES_TEXT_LINE,
    BYTES_CHARACTER,
    BYTES_LAST_INLINED, /* a character of many that inlined code moves through the buffer */
    BYTES_PUSHED_BACK,
    BYTES_SCANNED,
    BYTES_REQUESTED,
};

#define SHAPE(name, shown, file, argument, bytes, ...) \
    [CALL_##name - CALL_read] = {FILE_##file, argument, BYTES_##bytes},
#define PLAIN_SHAPE(...) SHAPE(__VA_ARGS__, 0)
static const struct io_shape {
    unsigned char file, argument, bytes;
} shapes[] = {IO_CALLS(PLAIN_SHAPE) VARIADIC_IO_CALLS(SHAPE)};

#define TWIN(name, shown, file, argument, bytes, twin, named) [CALL_##name - CALL_read] = #twin,
static const char *const twins[COUNT_OF(shapes)] = {VARIADIC_IO_CALLS(TWIN)};

/* Another tool's wrapper may call on into the next. And of MPI's own I/O, only MPI-IO's is the
 * program's. */
enum { UNWANTED = INSIDE(IO) | INSIDE(MPI) | INSIDE(WAIT) };

struct io_call {
    const struct io_shape *shape;
    const long *arguments;
    const FILE *stream; /* NULL unless it is glibc's, and on a descriptor */
    int fd;
    struct stream_mark mark;
};

/* The variables of the program's libc, which the program may have copies of. */
static FILE **standard_input;

/* A DIR of glibc's begins with its descriptor. */
static int folder_descriptor(long folder, bool is_glibcs)
{
    return folder && is_glibcs ? *(const int *)folder : NO_DESCRIPTOR;
}

static void find_descriptor(struct io_call *io, bool is_glibcs)
{
    long argument = io->arguments[io->shape->argument];
    switch (io->shape->file) {
    case FILE_FD:
    case FILE_CLOSED_FD:
        io->fd = MAX((int)argument, NO_DESCRIPTOR);
        break;
    case FILE_STDIN:
        argument = standard_input ? (long)*standard_input : 0;
        /* fall through */
    case FILE_STREAM:
    case FILE_CLOSED_STREAM:
        io->fd = stream_descriptor((const FILE *)argument, is_glibcs);
        io->stream = io->fd >= 0 ? (const FILE *)argument : NULL;
        break;
    case FILE_STDOUT:
    case FILE_STDERR:
        io->fd = io->shape->file == FILE_STDOUT ? STDOUT_FILENO : STDERR_FILENO;
        break;
    case FILE_FOLDER:
    case FILE_CLOSED_FOLDER:
        io->fd = folder_descriptor(argument, is_glibcs);
        break;
    case FILE_REQUEST:
        io->fd = argument ? ((const struct aiocb *)argument)->aio_fildes : NO_DESCRIPTOR;
        break;
    default:
        io->fd = NO_DESCRIPTOR;
    }
}

static bool closes(const struct io_shape *shape)
{
    return shape->file == FILE_CLOSED_FD || shape->file == FILE_CLOSED_STREAM ||
           shape->file == FILE_CLOSED_FOLDER;
}

static bool opens(const struct io_shape *shape)
{
    return shape->file == FILE_NEW_FD || shape->file == FILE_NEW_STREAM ||
           shape->file == FILE_NEW_FOLDER;
}

/* Also for a call that is not counted, since the descriptor's number will be used again. */
static void follow_descriptors(struct io_call *io, long result, bool is_glibcs)
{
    const struct io_shape *shape = io->shape;
    if (opens(shape))
        io->fd = shape->file == FILE_NEW_FD       ? MAX((int)result, NO_DESCRIPTOR)
                 : shape->file == FILE_NEW_STREAM ? stream_descriptor((FILE *)result, is_glibcs)
                                                  : folder_descriptor(result, is_glibcs);
    if (shape->file == FILE_CLOSED_FDS)
        file_forget_descriptors(0, UINT_MAX);
    else if ((opens(shape) || closes(shape)) && io->fd >= 0)
        file_forget_descriptors(io->fd, io->fd);
}

static bool is_named_afterwards(const struct io_shape *shape)
{
    return opens(shape) || shape->file == FILE_PATH || shape->file == FILE_PATH_AT;
}

/* Only a call that succeeded proves that its path can be read. */
static uint32_t file_afterwards(const struct io_call *io, long result)
{
    const long *a = &io->arguments[io->shape->argument];
    if (opens(io->shape))
        return io->fd >= 0                                 ? file_of_descriptor(io->fd)
               : io->shape->file == FILE_NEW_FD || !result ? file_of_failures()
                                                           : 0;
    if ((int)result < 0)
        return file_of_failures();
    return io->shape->file == FILE_PATH ? file_of_path(AT_FDCWD, (const char *)a[0])
                                        : file_of_path((int)a[0], (const char *)a[1]);
}

static uint64_t bytes_of(const struct io_call *io, long result)
{
    const long *a = io->arguments;
    bool has_text = (int)result >= 0 && a[0];
    switch (io->shape->bytes) {
    case BYTES_RESULT:
        return MAX(result, 0);
    case BYTES_PRINTED:
        return MAX((int)result, 0);
    case BYTES_ITEMS:
        return result * a[1];
    case BYTES_CHECKED_ITEMS:
        return result * a[2];
    case BYTES_LINE:
        return result ? strlen((const char *)result) : 0;
    case BYTES_WIDE_LINE:
        return result ? wcslen((const wchar_t *)result) : 0;
    case BYTES_TEXT:
    case BYTES_TEXT_LINE:
        return has_text ? strlen((const char *)a[0]) + (io->shape->bytes == BYTES_TEXT_LINE) : 0;
    case BYTES_WIDE_TEXT:
        return has_text ? wcslen((const wchar_t *)a[0]) : 0;
    case BYTES_CHARACTER:
    case BYTES_LAST_INLINED:
        return (int)result != EOF;
    case BYTES_SCANNED:
        return io->stream ? stream_bytes_read_since(io->stream, &io->mark) : 0;
    case BYTES_REQUESTED:
        return has_text ? ((const struct aiocb *)a[0])->aio_nbytes : 0;
    default:
        return 0;
    }
}

static uint64_t note_bytes(const struct io_call *io, long result)
{
    if (io->shape->bytes == BYTES_LAST_INLINED)
        process.shm->notices[NOTICE_INLINED_STDIO] = true;
    if (io->shape->bytes == BYTES_PUSHED_BACK && (int)result != EOF)
        file_note_pushed_back_byte(io->fd);
    uint64_t bytes = bytes_of(io, result);
    return bytes ? file_note_transfer(io->fd, bytes, io->stream && stream_is_reading(io->stream))
                 : 0;
}

CALLS_ORIGINALS_OF(IO) static long pass_on(struct wrapped_call *call)
{
    const struct binding *binding = call->binding;
    long result = binding->function->variant
                      ? call_twin(binding->context, call, binding->function->variant)
                      : call_with_six_words(binding->original, call->registers);
    KEEP_FRAME();
    return result;
}

static long count(struct thread *thread, const struct call_path *path, struct wrapped_call *call,
                  struct io_call *io)
{
    enum call_id id = call->binding->function->id;
    struct shm_call *entry = is_named_afterwards(io->shape)
                                 ? NULL
                                 : call_count(thread, path, id, file_of_descriptor(io->fd));
    /* Inside MPI-IO, the time is the MPI call's. */
    struct thread *timed = path->inside & INSIDE(MPI_IO) ? NULL : thread;
    if (timed && entry && closes(io->shape))
        file_look_for_mapping(io->fd);
    thread->open_calls[FAMILY_IO] = call->caller.sp;
    int64_t start = call_begin(timed, id, false);
    long result = pass_on(call);
    int64_t took = call_end(timed, id, false, start);
    thread->open_calls[FAMILY_IO] = 0;
    follow_descriptors(io, result, call->binding->is_glibcs);
    if (sampler_is_withdrawn())
        return result;
    if (is_named_afterwards(io->shape))
        entry = call_count(thread, path, id, file_afterwards(io, result));
    call_add_result(entry, took, note_bytes(io, result));
    return result;
}

static long wrap(struct wrapped_call *call)
{
    const struct binding *binding = call->binding;
    struct io_call io = {&shapes[binding->function->id - CALL_read], .arguments = call->registers};
    find_descriptor(&io, binding->is_glibcs);
    struct thread *thread = counting_thread();
    struct call_path path =
        thread ? call_path_of(thread, &call->caller, UNWANTED) : (struct call_path){0};
    if (thread && io.stream && io.shape->bytes == BYTES_SCANNED)
        io.mark = stream_mark(io.stream);
    if (thread && !(path.inside & UNWANTED) && thread_is_recording(thread))
        return count(thread, &path, call, &io);
    long result = pass_on(call);
    follow_descriptors(&io, result, binding->is_glibcs);
    if (thread && io.shape->bytes && !(path.inside & INSIDE(IO)))
        process.calls->io_bytes_left_out += bytes_of(&io, result);
    return result;
}

/* Names such as `link` and `remove` are common, so another library's function must move bytes or
 * come with `close` or `fclose`.
 *
 * A variadic function is served by its twin that takes a va_list. Only in libc are the two the same
 * thing: a replacement of either must get the calls that it gets without prun. */
static bool is_libcs_function(struct binding *binding, const struct definer *definer)
{
    unsigned row = binding->function->id - CALL_read;
    if (definer->is_glibc && !standard_input)
        standard_input = program_variable(&definer->symbols, "stdin");
    if (twins[row]) {
        binding->context =
            definer->is_glibc ? dynamic_symbols_find(&definer->symbols, twins[row]) : NULL;
        return binding->context;
    }
    return definer->is_glibc ||
           (definer->precedes_libc &&
            (shapes[row].bytes || dynamic_symbols_find(&definer->symbols, "close") ||
             dynamic_symbols_find(&definer->symbols, "fclose")));
}

#define ROW(name, ...) {.symbol = #name, .id = CALL_##name},
#define VARIADIC_ROW(name, shown, file, argument, bytes, twin, named) \
    {.symbol = #name, .id = CALL_##name, .variant = (named)},
/* The variadic ones come first, so that they find their twins unwrapped. */
static const struct wrapped_function functions[] = {VARIADIC_IO_CALLS(VARIADIC_ROW)
                                                        IO_CALLS(ROW){0}};

const struct wrapper_family io_family = {functions, wrap, CALLS_IO, is_libcs_function};
