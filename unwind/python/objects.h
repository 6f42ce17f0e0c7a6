/* CPython's strings and bytes. Runs in the signal handler: reads through `struct python_reader`. */
#pragma once

#include "unwind/python/reader.h"

struct python_array {
    uintptr_t data;
    size_t length;
    unsigned item_size;
};

/* These trust the object's type. */
struct python_array python_string_of(struct python_reader *reader, uintptr_t string);
struct python_array python_bytes_of(struct python_reader *reader, uintptr_t bytes);

bool python_is_string(struct python_reader *reader, uintptr_t object);
bool python_is_bytes(struct python_reader *reader, uintptr_t object);
bool python_is_code(struct python_reader *reader, uintptr_t object);

/* Of its length and its last `most` bytes. */
uint64_t python_array_hash(struct python_reader *reader, struct python_array array, size_t most);

/* As UTF-8, cut to fit. False if the object is no string. */
bool python_string_read(struct python_reader *reader, uintptr_t string, char *text, size_t size);

/* These take ASCII. The first is false if the object is no string. */
bool python_string_is(struct python_reader *reader, uintptr_t string, const char *text);
/* Whether it is the code of that function, in a file whose path ends so. */
bool python_code_is(struct python_reader *reader, uintptr_t code, const char *name,
                    const char *end_of_path);
