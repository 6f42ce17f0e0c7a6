/* How large a function's frame is at each of its instructions, for code without an unwind table. */
#pragma once

#include "symbolize/instructions.h"

/* Distances are in bytes below the caller's stack pointer, and 0 where there is no such thing. */
struct stack_height {
    uint64_t start;
    uint64_t end;
    uint32_t stack_pointer; /* 0 once it has been aligned, or moved by a variable */
    uint32_t frame_pointer;
    uint32_t saved_frame_pointer;
};

typedef ARRAY(struct stack_height) stack_heights;

/* `code` is one whole function of x86-64. The result is rising, and leaves out the instructions to
 * which no way was found. */
stack_heights stack_heights_of(const instruction_list *code);
