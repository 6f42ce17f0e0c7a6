/* Names Python's frames. Runs in the signal handler: reads through `struct python_reader`, and
 * enters names in shared memory. */
#pragma once

#include "shm/layout.h"
#include "unwind/python/frames.h"

/* Differs for frames whose function or instruction differ, though addresses are used again. */
uint64_t python_frame_hash(struct python_reader *reader, const struct python_step *frame);

/* Its key in the call tree. Takes 5 KB of stack the first time that it meets an instruction. */
uint64_t python_frame_key(struct python_reader *reader, struct shm *shm,
                          const struct python_step *frame);
