#include "format/encoding.h"

#include <zlib.h>

#include "base/support.h"

enum { ZLIB_MAX_RATIO = 1032 };

void bytes_put_number(struct bytes *bytes, uint64_t number)
{
    unsigned char *out = bytes_reserve(bytes, 10);
    for (; number >= 0x80; number >>= 7)
        *out++ = (unsigned char)(number | 0x80);
    *out++ = (unsigned char)number;
    bytes->size = (size_t)(out - bytes->data);
}

void bytes_put_text(struct bytes *bytes, const char *text)
{
    size_t length = text ? strlen(text) : 0;
    bytes_put_number(bytes, length);
    bytes_append(bytes, text, length);
}

struct reader reader_of(const struct bytes *bytes)
{
    return (struct reader){bytes->data, bytes->data ? bytes->data + bytes->size : NULL, false};
}

bool reader_has_more(const struct reader *reader)
{
    return !reader->failed && reader->at != reader->end;
}

uint64_t read_number(struct reader *reader)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && reader_has_more(reader); shift += 7) {
        unsigned char byte = *reader->at++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    reader->failed = true;
    return 0;
}

uint64_t read_below(struct reader *reader, uint64_t limit)
{
    uint64_t number = read_number(reader);
    if (number < limit)
        return number;
    reader->failed = true;
    return 0;
}

struct reader read_block(struct reader *reader)
{
    uint64_t size = read_number(reader);
    if (reader->failed || size > (uint64_t)(reader->end - reader->at)) {
        reader->failed = true;
        return (struct reader){.failed = true};
    }
    reader->at += size;
    return (struct reader){reader->at - size, reader->at, false};
}

char *read_text(struct reader *reader)
{
    struct reader block = read_block(reader);
    if (block.failed)
        return xstrdup("");
    size_t length = (size_t)(block.end - block.at);
    return xmemdup(block.at, length, length + 1);
}

struct bytes bytes_seal(const char *magic, const struct bytes *payload)
{
    struct bytes file = {0};
    bytes_append(&file, magic, MAGIC_SIZE);
    bytes_put_number(&file, FORMAT_VERSION);
    bytes_put_number(&file, payload->size);
    uLongf size = compressBound(payload->size);
    /* The fastest level: saves share a core with the program. Failure leaves a file that
     * bytes_unseal() calls damaged. */
    if (compress2(bytes_reserve(&file, size), &size, payload->data, payload->size, Z_BEST_SPEED) ==
        Z_OK)
        file.size += size;
    return file;
}

struct error *bytes_unseal(const char *magic, const struct bytes *file, struct bytes *payload)
{
    if (file->size < MAGIC_SIZE || memcmp(file->data, magic, MAGIC_SIZE) != 0)
        return error_new("it does not start like a prun file");
    struct reader reader = reader_of(file);
    reader.at += MAGIC_SIZE;
    if (read_number(&reader) > FORMAT_VERSION)
        return error_new("a newer prun wrote it; use that release's prun-report");
    uLongf size = read_below(&reader, MIN(MAX_PAYLOAD_BYTES, file->size * ZLIB_MAX_RATIO));
    if (reader.failed ||
        uncompress(bytes_reserve(payload, size), &size, reader.at, reader.end - reader.at) != Z_OK)
        return error_new("it is cut short or corrupt");
    payload->size += size;
    return NULL;
}
