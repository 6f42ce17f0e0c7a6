/* Walks the calling thread's stack into thread->stack. All signals must be blocked.
 * Runs in the signal handler. */
#pragma once

#include "sampler/core/thread.h"

/* Inside an OpenMP region or task, the stack goes on with that of the code that opened or made it.
 */
void own_stack_walk(struct thread *thread, const struct registers *registers);
/* The same without Python's frames. */
void own_stack_walk_native(struct thread *thread, const struct registers *registers);
