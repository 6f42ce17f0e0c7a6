/* The attributes that an instance of a Python class holds itself.
 * Runs in the signal handler: reads through `struct python_reader`. */
#pragma once

#include "unwind/python/reader.h"

/* The value's address, or 0. `name` is ASCII. */
uintptr_t python_attribute(struct python_reader *reader, uintptr_t object, const char *name);
