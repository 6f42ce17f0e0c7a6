/* Steps that the unwind tables do not allow, taken only where the code itself confirms them.
 * Runs in the signal handler. */
#pragma once

#include "unwind/walk.h"

enum { PUSHED_BY_CALL = ARCH_HAS_LINK_REGISTER ? 0 : sizeof(uint64_t) };

/* The kernel shows only sp and pc of a blocked thread. Returns the frame pointer of the function
 * at `pc`, or 0. */
uintptr_t recover_frame_pointer(struct walker *walker, const struct code_range *range, uintptr_t pc,
                                uintptr_t sp);

/* OpenBLAS's kernels, where many jobs spend most of their time, have no unwind tables but all start
 * alike. Looks back from `pc` for such a start, and gives RULE_NO_TABLE if there is none.
 * In a PLT it suggests no frame at all, and with a link register it does so instead of failing. */
struct rule rule_from_prologue(struct walker *walker, const struct code_range *range, uintptr_t pc);

/* Whether a function whose caller's stack pointer is `caller_sp` returns to just behind a call. */
bool returns_behind_call(struct walker *walker, uintptr_t caller_sp, uintptr_t link);

/* The kernel shows no link register of a blocked thread, so a leaf's caller is unknown. But gcc
 * puts that caller's frame record at the bottom of its frame, at `record`. If one is there, with a
 * direct call behind it, gives the frame of that call, whose sp is only a lower bound, and the
 * function that it called. */
bool skip_unknown_caller(struct walker *walker, uintptr_t record, struct frame *frame,
                         uintptr_t *called);

/* Whether the innermost function is still as a direct call to it left it. */
bool leaf_has_no_frame(struct walker *walker, const struct frame *frame, uintptr_t link);
