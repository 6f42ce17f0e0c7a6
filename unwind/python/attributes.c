/* Runs in the signal handler: reads through `struct python_reader`. */
#include "unwind/python/attributes.h"

#include "base/table.h"
#include "unwind/python/objects.h"

enum { WORD = sizeof(uintptr_t), MOST_KEYS = 256 };
enum { TYPE_HAS_INLINE_VALUES = 1 << 2, TYPE_HAS_MANAGED_DICT = 1 << 4 };

/* A dictionary's keys. Instances of one class share them, and then each has an array of values.
 * Otherwise a value follows its key. */
struct dictionary {
    uintptr_t keys;
    uintptr_t values; /* or 0 */
};

static uintptr_t array_in(const struct python_reader *reader, uintptr_t values)
{
    return values ? values + reader->layout->values_items : 0;
}

static struct dictionary dictionary_at(struct python_reader *reader, uintptr_t dict)
{
    const struct python_layout *layout = reader->layout;
    return (struct dictionary){
        python_pointer(reader, dict + layout->dict_keys),
        array_in(reader, python_pointer(reader, dict + layout->dict_values))};
}

/* From 3.11 an instance has only its values until someone asks for its __dict__. */
static struct dictionary dictionary_of(struct python_reader *reader, uintptr_t object)
{
    const struct python_layout *layout = reader->layout;
    uintptr_t type = python_pointer(reader, object + layout->object_type);
    uint64_t flags = python_pointer(reader, type + layout->type_flags);
    if (!layout->managed_dict_before || !(flags & TYPE_HAS_MANAGED_DICT)) {
        uintptr_t offset = python_pointer(reader, type + layout->type_dict_offset);
        return dictionary_at(reader, python_pointer(reader, object + offset));
    }
    uintptr_t place = object - layout->managed_dict_before, dict = python_pointer(reader, place);
    /* 3.12 keeps either in that one word, and marks the values by taking 1 off their address. */
    bool is_marked = dict & 1;
    if (dict && !is_marked)
        return dictionary_at(reader, dict);
    uintptr_t values = is_marked             ? dict + 1
                       : layout->minor == 11 ? python_pointer(reader, place - WORD)
                       : flags & TYPE_HAS_INLINE_VALUES
                           ? object + python_pointer(reader, type + layout->type_basic_size)
                           : 0;
    return (struct dictionary){values ? python_pointer(reader, type + layout->type_shared_keys) : 0,
                               array_in(reader, values)};
}

/* The keys' hash table lies before their entries. */
static size_t index_bytes(struct python_reader *reader, uintptr_t keys)
{
    uintptr_t size_at = keys + reader->layout->keys_index_size;
    if (reader->layout->keys_kind)
        return (size_t)1 << python_byte(reader, size_at) % 32;
    size_t slots = python_pointer(reader, size_at);
    return slots * (slots <= UINT8_MAX ? 1 : slots <= UINT16_MAX ? 2 : 4);
}

uintptr_t python_attribute(struct python_reader *reader, uintptr_t object, const char *name)
{
    const struct python_layout *layout = reader->layout;
    struct dictionary dictionary = dictionary_of(reader, object);
    uintptr_t keys = dictionary.keys;
    /* An entry begins with its hash, unless all keys are strings. */
    size_t hash_size =
        layout->keys_kind && python_byte(reader, keys + layout->keys_kind) ? 0 : WORD;
    uintptr_t key_at = keys + layout->keys_index + index_bytes(reader, keys) + hash_size;
    size_t count = python_pointer(reader, keys + layout->keys_count);
    for (size_t i = 0; i < MIN(count, MOST_KEYS) && !reader->has_failed; i++) {
        uintptr_t key = python_pointer(reader, key_at);
        if (key && python_string_is(reader, key, name))
            return python_pointer(reader,
                                  dictionary.values ? dictionary.values + i * WORD : key_at + WORD);
        key_at += hash_size + 2 * (size_t)WORD;
    }
    return 0;
}
