/* Runs in the signal handler: reads through `struct python_reader`. */
#include "unwind/python/objects.h"

#include "base/table.h"

enum { TYPE_IS_BYTES = 1 << 27, TYPE_IS_STRING = 1 << 28, WORD = sizeof(uint64_t) };

/* From the layout's string_kind_bit on. */
enum { KIND_BITS = 7, IS_COMPACT = 1 << 3, IS_ASCII = 1 << 4 };

struct python_array python_string_of(struct python_reader *reader, uintptr_t string)
{
    const struct python_layout *layout = reader->layout;
    uint32_t state =
        (uint32_t)python_int(reader, string + layout->string_state) >> layout->string_kind_bit;
    unsigned kind = state & KIND_BITS;
    reader->has_failed |= kind != 1 && kind != 2 && kind != 4;
    uintptr_t data = !(state & IS_COMPACT) ? python_pointer(reader, string + layout->compact_data)
                     : state & IS_ASCII    ? string + layout->ascii_data
                                           : string + layout->compact_data;
    size_t length = python_pointer(reader, string + layout->string_length);
    return reader->has_failed ? (struct python_array){0}
                              : (struct python_array){data, length, kind};
}

struct python_array python_bytes_of(struct python_reader *reader, uintptr_t bytes)
{
    return (struct python_array){bytes + reader->layout->bytes_data,
                                 python_pointer(reader, bytes + reader->layout->object_size), 1};
}

static uint64_t type_flags(struct python_reader *reader, uintptr_t object)
{
    uintptr_t type = python_pointer(reader, object + reader->layout->object_type);
    return python_pointer(reader, type + reader->layout->type_flags);
}

bool python_is_string(struct python_reader *reader, uintptr_t object)
{
    return type_flags(reader, object) & TYPE_IS_STRING;
}

bool python_is_bytes(struct python_reader *reader, uintptr_t object)
{
    return type_flags(reader, object) & TYPE_IS_BYTES;
}

/* The type is known by its name, since a program that uses PyCode_Type may have its own copy. */
bool python_is_code(struct python_reader *reader, uintptr_t object)
{
    static const char wanted[] = "code";
    uintptr_t type = python_pointer(reader, object + reader->layout->object_type);
    uintptr_t known = atomic_load_explicit(&reader->memo->code_type, memory_order_relaxed);
    if (type && type == known)
        return true;
    uintptr_t name = python_pointer(reader, type + reader->layout->type_name);
    for (size_t i = 0; i < sizeof wanted; i++)
        if (python_byte(reader, name + i) != (uint8_t)wanted[i] || reader->has_failed)
            return false;
    atomic_store_explicit(&reader->memo->code_type, type, memory_order_relaxed);
    return true;
}

uint64_t python_array_hash(struct python_reader *reader, struct python_array array, size_t most)
{
    size_t size = array.length * array.item_size;
    uint64_t hash = size;
    for (size_t at = size > most ? roundup(size - most, WORD) : 0; at < size && most; at += WORD) {
        uint64_t word = python_read(reader, array.data + at, WORD);
        hash = python_hash_with(hash, size - at < WORD ? word << (WORD - (size - at)) * 8 : word);
        most -= MIN(most, WORD);
    }
    return hash;
}

/* Python keeps a byte of a file's name that is no UTF-8 as a surrogate. */
static bool is_escaped_byte(uint32_t character)
{
    return character >= 0xdc80 && character <= 0xdcff;
}

/* The sampler's libc has no locale to do this with. */
static char *put_utf8(char *out, uint32_t character)
{
    if (character < 0x80 || is_escaped_byte(character)) {
        *out++ = (char)(character ? character : '?');
        return out;
    }
    int following = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    *out++ = (char)(0xff << (7 - following) | character >> 6 * following);
    while (following--)
        *out++ = (char)(0x80 | (character >> 6 * following & 0x3f));
    return out;
}

bool python_string_read(struct python_reader *reader, uintptr_t string, char *text, size_t size)
{
    enum { LONGEST_CHARACTER = 4 };
    if (!python_is_string(reader, string))
        return false;
    struct python_array array = python_string_of(reader, string);
    char *out = text;
    for (size_t i = 0;
         i < array.length && !reader->has_failed && out + LONGEST_CHARACTER < text + size; i++)
        out = put_utf8(out, python_read(reader, array.data + i * array.item_size, array.item_size));
    *out = '\0';
    return !reader->has_failed;
}

static bool ends_with(struct python_reader *reader, struct python_array array, const char *end)
{
    size_t length = strlen(end);
    if (array.length < length)
        return false;
    for (size_t at = array.length - length; *end; at++, end++)
        if (python_read(reader, array.data + at * array.item_size, array.item_size) !=
            (uint8_t)*end)
            return false;
    return true;
}

bool python_string_is(struct python_reader *reader, uintptr_t string, const char *text)
{
    return python_pointer(reader, string + reader->layout->string_length) == strlen(text) &&
           python_is_string(reader, string) &&
           ends_with(reader, python_string_of(reader, string), text);
}

bool python_code_is(struct python_reader *reader, uintptr_t code, const char *name,
                    const char *end_of_path)
{
    if (!python_string_is(reader, python_pointer(reader, code + reader->layout->code_name), name))
        return false;
    uintptr_t path = python_pointer(reader, code + reader->layout->code_file);
    return ends_with(reader, python_string_of(reader, path), end_of_path);
}
