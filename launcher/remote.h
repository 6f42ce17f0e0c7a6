/* Walks the stacks of another process: those of blocked threads, and of programs that have no
 * sampler in them. */
#pragma once

#include "sampler/unwind/walk.h"

struct remote;

struct remote *remote_new(struct shm *shm);
void remote_free(struct remote *remote);

/* Takes the modules from the sampler in the thread's process. False if that may not be read. */
bool remote_follow_sampler(struct remote *remote, const struct shm_thread *thread);
/* Takes them from /proc. Returns the program's module, or 0. */
uint32_t remote_read_maps(struct remote *remote, pid_t pid);

/* The stack's node in the shared tree. `stack_copy` is NULL for a thread that stands still. */
uint32_t remote_walk(struct remote *remote, const struct registers *registers,
                     const struct window *stack_copy, uint64_t syncing_for);
