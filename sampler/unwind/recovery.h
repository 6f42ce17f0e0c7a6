/* Steps that the unwind tables do not allow, taken only where the code itself confirms them.
 * Runs in the signal handler. */
#pragma once

#include "sampler/unwind/walk.h"

/* The kernel shows only sp and pc of a blocked thread. Returns the frame pointer of the function
 * at `pc`, or 0. */
uintptr_t recover_frame_pointer(struct walker *walker, const struct code_range *range, uintptr_t pc,
                                uintptr_t sp);

/* Whether the word at `sp` is the return address of a direct call to the code at `pc`. */
bool leaf_has_no_frame(struct walker *walker, uintptr_t pc, uintptr_t sp);
