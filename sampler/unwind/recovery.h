/* Steps that the unwind tables do not allow, taken only where the code itself confirms them.
 * Runs in the signal handler. */
#pragma once

#include "sampler/unwind/walk.h"

/* The kernel shows only sp and pc of a blocked thread. Returns the frame pointer of the function
 * at `pc`, or 0. */
uintptr_t recover_frame_pointer(struct walker *walker, const struct code_range *range, uintptr_t pc,
                                uintptr_t sp);

/* OpenBLAS's kernels, where many jobs spend most of their time, have no unwind tables but all start
 * alike. Looks back from `pc` for such a start, and gives RULE_NO_TABLE if there is none. */
struct rule rule_from_prologue(struct walker *walker, const struct code_range *range, uintptr_t pc);

/* Whether the word at `address` is the return address of a call. */
bool holds_return_address(struct walker *walker, uintptr_t address);

/* Whether the word at `sp` is the return address of a direct call to the code at `pc`. */
bool leaf_has_no_frame(struct walker *walker, uintptr_t pc, uintptr_t sp);
