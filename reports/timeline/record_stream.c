#include "reports/timeline/record_stream.h"

#include "base/support.h"
#include "format/folder.h"
#include "format/trace_records_v1.h"

enum { LARGEST_BLOCK = 16 << 20 };

struct record_stream record_stream_open(const char *folder, unsigned rank)
{
    return (struct record_stream){.path = folder_trace_path(folder, rank)};
}

static bool read_sealed(FILE *file, struct bytes *sealed)
{
    uint64_t size = 0;
    int byte = 0x80;
    for (unsigned shift = 0; byte >= 0x80 && shift < 35 && (byte = fgetc(file)) != EOF; shift += 7)
        size |= (uint64_t)(byte & 0x7f) << shift;
    if (byte == EOF || size > LARGEST_BLOCK)
        return false;
    sealed->size = fread(bytes_reserve(sealed, size + 1), 1, size, file);
    return sealed->size == size;
}

/* Returns whether the blocks behind this one can be used. */
static bool load_block(struct record_stream *stream)
{
    AUTO_BYTES struct bytes sealed = {0};
    stream->block.size = 0;
    int fd = file_open_regular(stream->path);
    AUTO_FCLOSE FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
    if (!file || fseeko(file, (off_t)stream->usable_bytes, SEEK_SET) != 0 ||
        !read_sealed(file, &sealed) ||
        error_discard(bytes_unseal(TRACE_MAGIC, &sealed, &stream->block)))
        return false;
    stream->version = sealed_version(&sealed);
    stream->usable_bytes = ftello(file);
    if (stream->version > 1)
        return true;
    AUTO_BYTES struct bytes old = stream->block;
    stream->block = (struct bytes){0};
    return trace_v1_upgrade(&old, &stream->block);
}

bool record_stream_next(struct record_stream *stream)
{
    if (stream->fields.failed)
        return false;
    while (!reader_has_more(&stream->rest)) {
        if (!stream->path)
            return false;
        if (!load_block(stream)) {
            free(stream->path);
            stream->path = NULL;
        }
        stream->rest = reader_of(&stream->block);
    }
    stream->kind = trace_read_record(&stream->rest, &stream->fields);
    return !stream->fields.failed;
}

void record_stream_close(struct record_stream *stream)
{
    free(stream->path);
    bytes_free(&stream->block);
}

int64_t next_duration(struct record_stream *stream, int64_t unit_ns)
{
    uint64_t amount = next_field(stream);
    return (int64_t)MIN(amount, (uint64_t)(LATEST_NS / unit_ns)) * unit_ns;
}

int64_t next_step(struct record_stream *stream)
{
    return stream->kind == TRACE_THREAD || stream->kind > TRACE_SPAN
               ? 0
               : next_duration(stream, stream->kind == TRACE_SAMPLE ? NS_PER_US : 1);
}

int64_t next_start_date(struct record_stream *stream)
{
    next_field(stream);
    uint64_t date = next_field(stream);
    return date < LATEST_DATE_NS ? (int64_t)date : 0;
}
