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

void bytes_put_signed(struct bytes *bytes, int64_t number)
{
    bytes_put_number(bytes, number < 0 ? ~((uint64_t)number << 1) : (uint64_t)number << 1);
}

void bytes_put_block(struct bytes *bytes, const struct bytes *block)
{
    bytes_put_number(bytes, block->size);
    bytes_append(bytes, block->data, block->size);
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

int64_t read_signed(struct reader *reader)
{
    uint64_t number = read_number(reader);
    return (int64_t)(number & 1 ? ~(number >> 1) : number >> 1);
}

uint64_t read_below(struct reader *reader, uint64_t limit)
{
    uint64_t number = read_number(reader);
    if (number < limit)
        return number;
    reader->failed = true;
    return 0;
}

struct reader read_bytes(struct reader *reader, uint64_t size)
{
    if (reader->failed || size > (uint64_t)(reader->end - reader->at)) {
        reader->failed = true;
        return (struct reader){.failed = true};
    }
    reader->at += size;
    return (struct reader){reader->at - size, reader->at, false};
}

struct reader read_block(struct reader *reader)
{
    return read_bytes(reader, read_number(reader));
}

char *read_text(struct reader *reader)
{
    struct reader block = read_block(reader);
    if (block.failed)
        return xstrdup("");
    size_t length = (size_t)(block.end - block.at);
    return xmemdup(block.at, length, length + 1);
}

enum { QUICKLY_PACKED_BYTES = 16 << 10 };

struct bytes bytes_seal(const char *magic, const struct bytes *payload)
{
    struct bytes file = {0};
    bytes_append(&file, magic, MAGIC_SIZE);
    bytes_put_number(&file, FORMAT_VERSION);
    bytes_put_number(&file, payload->size);
    uLongf size = compressBound(payload->size);
    /* Saves share a core with the program, so a large one is hurried. */
    int level = payload->size > QUICKLY_PACKED_BYTES ? Z_BEST_SPEED : Z_DEFAULT_COMPRESSION;
    /* Failure leaves a file that bytes_unseal() calls damaged. */
    if (compress2(bytes_reserve(&file, size), &size, payload->data, payload->size, level) == Z_OK)
        file.size += size;
    return file;
}

bool sealed_has_magic(const struct bytes *file, const char *magic)
{
    return file->size >= MAGIC_SIZE && memcmp(file->data, magic, MAGIC_SIZE) == 0;
}

static struct reader reader_past_magic(const struct bytes *file)
{
    return (struct reader){file->data + MAGIC_SIZE, file->data + file->size, false};
}

unsigned sealed_version(const struct bytes *file)
{
    struct reader reader = reader_past_magic(file);
    return read_number(&reader);
}

struct error *bytes_unseal_first(const char *magic, const struct bytes *file, struct bytes *payload,
                                 struct reader *rest)
{
    if (!sealed_has_magic(file, magic))
        return error_new("it does not start like a prun file");
    *rest = reader_past_magic(file);
    if (read_number(rest) > FORMAT_VERSION)
        return error_new("a newer prun wrote it; use that release's prun-report");
    uLongf size = read_below(rest, MIN(MAX_PAYLOAD_BYTES, file->size * ZLIB_MAX_RATIO));
    uLong used = rest->end - rest->at;
    if (rest->failed || uncompress2(bytes_reserve(payload, size), &size, rest->at, &used) != Z_OK)
        return error_new(CUT_SHORT_MESSAGE);
    payload->size += size;
    rest->at += used;
    return NULL;
}

struct error *bytes_unseal(const char *magic, const struct bytes *file, struct bytes *payload)
{
    struct reader rest;
    return bytes_unseal_first(magic, file, payload, &rest);
}
