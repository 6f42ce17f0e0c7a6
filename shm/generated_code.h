/* Code that a program makes while it runs, and that lies in no module.
 *
 * A process that runs such code has a *space*. Its frames enter the tree as the space's module
 * number and their run-time address, and the recorder names them later, since a name may be given
 * only at exit. The recorder also turns the code's unwind tables into *rows*, which walkers follow.
 * Lock-free. Runs in the signal handler: calls only memset. */
#pragma once

#include "shm/tree.h"

/* In a frame's key, these stand where a module's number would. */
enum {
    FIRST_SPACE_MODULE = 1 << 15,
    /* The process has no space yet, or there was no room for one. */
    SPACELESS_MODULE = GENERATED_MODULE - 2,
    /* Other code has taken the frame's place since. The address is the recorder's own number. */
    REPLACED_CODE_MODULE = GENERATED_MODULE - 1,
};

/* Where a process keeps its perf-PID.map. */
#define PERF_MAP_FOLDER "/tmp"

/* The head of a process's list of generated objects, as GDB's manual gives it. */
struct jit_descriptor {
    uint32_t version;
    uint32_t action;
    uint64_t relevant_entry;
    uint64_t first_entry;
};

struct jit_entry {
    uint64_t next;
    uint64_t previous;
    uint64_t image;
    uint64_t image_size;
};

static inline bool frame_is_generated(uint64_t key)
{
    return frame_module(key) - FIRST_SPACE_MODULE <= GENERATED_MODULE - FIRST_SPACE_MODULE;
}

/* NULL if that is no space's module. */
static inline struct shm_code_space *code_space_of(struct shm *shm, uint32_t module)
{
    return module - FIRST_SPACE_MODULE < SHM_MAX_CODE_SPACES
               ? &shm->generated.spaces[module - FIRST_SPACE_MODULE]
               : NULL;
}

/* The module of the thread's process, whose space is made if need be; or SPACELESS_MODULE. */
uint32_t code_space_claim(struct shm *shm, const struct shm_thread *thread);

/* The rule of the newest row that covers `address`, or 0. */
uint64_t code_rows_find(const struct shm *shm, uint32_t module, uint64_t address);

/* Only the recorder writes rows, and it keeps their number in `count`. False if they are full. */
bool code_rows_add(struct shm *shm, uint32_t *count, uint32_t module, uint64_t start, uint64_t end,
                   uint64_t rule);
void code_rows_remove(struct shm *shm, uint32_t first, uint32_t end);
/* Then the count may start at 0 again. */
void code_rows_clear(struct shm *shm);
