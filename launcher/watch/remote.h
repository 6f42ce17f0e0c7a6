/* Walks the stacks of another process: those of blocked threads, and of programs that have no
 * sampler in them. */
#pragma once

#include "unwind/python/interleave.h"

struct remote;

/* A `lasting` one maps the modules' files, so that it can still walk copied stacks when the process
 * has ended, or where its memory may not be read. */
struct remote *remote_new(struct shm *shm, bool lasting);
void remote_free(struct remote *remote);

/* Takes the modules from the sampler in the thread's process. False if that may not be read. */
bool remote_follow_sampler(struct remote *remote, const struct shm_thread *thread);
/* Takes them from /proc. */
void remote_read_maps(struct remote *remote, pid_t pid);
/* For a process that has ended, or runs another program. */
void remote_stop_reading_maps(struct remote *remote);
/* The process has mapped code there, perhaps in place of a library that it unloaded. */
void remote_note_mapping(struct remote *remote, uintptr_t start, size_t length, const char *path);

/* The program's module, or 0. */
uint32_t remote_program(const struct remote *remote);
bool remote_knows_code(const struct remote *remote, uintptr_t address);

struct remote_stack {
    struct registers registers;
    struct window copy; /* of its top */
    const struct shm_thread *thread;
    bool stands_still; /* so frames beyond the copy may be read from the thread itself */
    /* These are 0 without a sampler. */
    uint64_t syncing_for; /* see struct shm_thread */
    uintptr_t part;       /* the address of its struct region_part */
    uintptr_t descriptor;
    uintptr_t first_argument; /* of the system call that it is in */
};

/* The stack's node in the shared tree. */
uint32_t remote_walk(struct remote *remote, const struct remote_stack *stack);

/* Of the last walk. Python's frames are in no copy of a stack, so they are right only if the thread
 * has stood still. */
enum python_outcome remote_python_outcome(const struct remote *remote);

/* The annotated region that the thread works in by way of this part, or 0. */
uint32_t remote_inherited_region(struct remote *remote, uintptr_t part);
