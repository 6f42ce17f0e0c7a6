/* From an instruction to its line. Runs in the signal handler: reads through
 * `struct python_reader`. */
#pragma once

#include "unwind/python/objects.h"

/* `offset` is in bytes of bytecode. 0 for an instruction that belongs to no line. */
uint32_t python_line_at(struct python_reader *reader, struct python_array table,
                        uint32_t first_line, uint32_t offset);
