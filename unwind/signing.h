/* Code built with -mbranch-protection has an opcode in its unwind table that says when the return
 * address is signed, and libunwind 1.6 gives up at it. Signatures are taken off every return
 * address anyway, so libunwind is shown the table with a no-op in that opcode's place. Runs in the
 * signal handler: reads through `struct memory`. */
#pragma once

#include "unwind/memory.h"

/* One function's call-frame instructions. */
struct frame_program {
    uintptr_t start;
    uintptr_t end;
    uintptr_t scanned; /* an opcode at or before the last word asked for, or 0 */
};

/* `word`, as read from `address`, less any such opcodes. */
uint64_t signing_hidden(struct memory *memory, struct frame_program *program, uintptr_t address,
                        uint64_t word);
