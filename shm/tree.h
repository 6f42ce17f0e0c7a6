/* The calling-context tree in shared memory. Lock-free, for any thread of any process of the rank.
 * Runs in the signal handler: calls only memmove. */
#pragma once

#include "shm/layout.h"

#define FRAME_ADDRESS_BITS 47
#define CELL_KEY_FLAG (UINT64_C(1) << 63)

static inline uint64_t frame_key(uint32_t module, uint64_t address)
{
    return (uint64_t)module << FRAME_ADDRESS_BITS |
           (address & ((UINT64_C(1) << FRAME_ADDRESS_BITS) - 1));
}

static inline uint32_t frame_module(uint64_t key)
{
    return key >> FRAME_ADDRESS_BITS;
}

static inline uint64_t frame_address(uint64_t key)
{
    return frame_key(0, key);
}

static inline uint64_t cell_key(uint32_t thread_id, enum metric metric, uint32_t region)
{
    return CELL_KEY_FLAG | (uint64_t)(region % MAX_REGION_PATHS) << 40 | (uint64_t)thread_id << 8 |
           metric;
}

static inline uint32_t cell_thread_id(uint64_t key)
{
    return (uint32_t)(key >> 8);
}

static inline uint32_t cell_region(uint64_t key)
{
    return (key >> 40) % MAX_REGION_PATHS;
}

static inline unsigned cell_metric(uint64_t key)
{
    return key & 0xff;
}

/* Frame keys, innermost first. A cut stack ends in MARKER_CUT. */
struct stack {
    unsigned depth;
    uint64_t frames[MAX_STACK_DEPTH];
};

/* The last stack that one thread looked up, outermost first: the next mostly shares its start.
 * A depth of 0 is an empty one. */
struct tree_path {
    unsigned depth;
    struct {
        uint64_t key;
        uint32_t node;
    } steps[MAX_STACK_DEPTH];
};

static inline bool frame_is_samplers(const struct shm *shm, uint64_t key)
{
    uint32_t module = frame_module(key);
    return module - 1 < SHM_MAX_MODULES && shm->modules[module - 1].flags & MODULE_SAMPLER;
}

/* Goes on outwards with the frames from `node` up to the root. */
void stack_add_path(const struct shm *shm, struct stack *stack, uint32_t node);

/* Replaces the frames of the barrier that --mpi-sync added by the function that it is for, and a
 * marker. Does nothing if `syncing_for` is 0. */
void stack_mark_sync(const struct shm *shm, struct stack *stack, uint64_t syncing_for);

/* These make the node if need be, and return 0 if the table is full. */
uint32_t tree_child(struct shm *shm, uint32_t parent, uint64_t key);
uint32_t tree_node_of(struct shm *shm, const struct stack *stack, struct tree_path *path);

/* The same, but makes no node unless `may_grow`. Adds the number that it made to `made`. */
uint32_t tree_node_within(struct shm *shm, const struct stack *stack, struct tree_path *path,
                          bool may_grow, unsigned *made);

/* Adds to the thread's cell under `node`. What finds no room goes to the thread's tally. While its
 * recording is off, all goes under MARKER_PAUSED. */
void tree_count(struct shm *shm, struct shm_thread *thread, uint32_t node, uint32_t region,
                enum metric metric, uint64_t weight, unsigned samples);
