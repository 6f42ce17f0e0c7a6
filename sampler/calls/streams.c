/* Makes only system calls. */
#include "sampler/calls/streams.h"

#include "base/system_calls.h"
#include "base/table.h"
#include "unwind/memory.h"

/* In a stream's flags. */
enum { MAGIC = 0xfbad, READS_PUSHED_BACK = 0x100, IS_PUTTING = 0x800 };

/* With more than this in the buffer, a call is taken to refill it at most once, which shows. */
enum { PLENTY_UNREAD = 256 };

static bool looks_like_glibcs(const FILE *stream)
{
    return (uintptr_t)stream % _Alignof(FILE) == 0 && own_page_is_readable((uintptr_t)stream) &&
           (unsigned)stream->_flags >> 16 == MAGIC &&
           own_page_is_readable((uintptr_t)&stream->_fileno);
}

int stream_descriptor(const FILE *stream, bool is_glibcs)
{
    return stream && (is_glibcs || looks_like_glibcs(stream)) ? MAX(stream->_fileno, NO_DESCRIPTOR)
                                                              : NO_DESCRIPTOR;
}

bool stream_is_reading(const FILE *stream)
{
    return !(stream->_flags & IS_PUTTING);
}

/* How far the descriptor is ahead of the stream. */
static int64_t unread(const FILE *stream)
{
    if (stream->_flags & IS_PUTTING)
        return stream->_IO_read_end - stream->_IO_write_ptr;
    return stream->_IO_read_end - stream->_IO_read_ptr +
           (stream->_flags & READS_PUSHED_BACK ? stream->_IO_save_end - stream->_IO_save_base : 0);
}

static int64_t offset_of(const FILE *stream)
{
    return syscall(SYS_lseek, stream->_fileno, 0, SEEK_CUR);
}

struct stream_mark stream_mark(const FILE *stream)
{
    bool is_plain = unread(stream) > PLENTY_UNREAD && !(stream->_flags & READS_PUSHED_BACK);
    return (struct stream_mark){stream->_IO_read_ptr, stream->_IO_read_end, unread(stream),
                                is_plain ? -1 : offset_of(stream)};
}

uint64_t stream_bytes_read_since(const FILE *stream, const struct stream_mark *mark)
{
    int64_t fetched = 0;
    if (mark->offset >= 0)
        fetched = offset_of(stream) - mark->offset;
    else if (stream->_IO_read_end != mark->end || stream->_IO_read_ptr < mark->next)
        fetched = stream->_IO_read_end - stream->_IO_read_base;
    return MAX(mark->unread + fetched - unread(stream), 0);
}
