/* The frames that bring their own names: Python's, and those of generated code. Lock-free, for any
 * thread of any process of the rank. Runs in the signal handler: calls only string functions. */
#pragma once

#include "shm/layout.h"

struct frame_name {
    enum named_frame_kind kind;
    const char *name;
    const char *file;    /* or "" */
    uint32_t first_line; /* of the function, or 0 */
    uint32_t line;       /* that is running, or 0 */
};

/* The frame's key, which is the same for equal names. That of MARKER_TABLE_FULL if there is no
 * room. */
uint64_t named_frame_key(struct shm *shm, const struct frame_name *frame);

/* The offset of the names' one copy of a text; past their end if there is no room. */
uint32_t shared_text_add(struct shm *shm, const char *text);

/* Whether this address in module 0 is that of a frame that named_frame_key() can give. */
static inline bool is_named_frame_address(uint64_t address)
{
    return address - FIRST_NAMED_FRAME < SHM_MAX_NAMED_FRAMES;
}
