/* The exact counts of -g in shared memory. Lock-free; wrapped functions run in signal handlers. */
#pragma once

#include "shm/layout.h"

/* `detail` is a size bin or DETAIL_SYNC for MPI, and a file for I/O. */
enum { DETAIL_SYNC = SIZE_BINS, DETAIL_BITS = 20 };

static inline uint64_t call_what(enum call_id id, uint32_t detail, uint32_t thread_id)
{
    return (uint64_t)thread_id << 32 | (uint64_t)(id + 1) << DETAIL_BITS | detail;
}

static inline unsigned what_id(uint64_t what)
{
    return ((uint32_t)what >> DETAIL_BITS) - 1;
}

static inline uint32_t what_detail(uint64_t what)
{
    return what & ((1 << DETAIL_BITS) - 1);
}

static inline uint32_t what_thread_id(uint64_t what)
{
    return what >> 32;
}

/* Names a wrapped function, or the barrier that --mpi-sync puts before it. */
static inline uint32_t call_code(enum call_id id, bool is_sync)
{
    return 2 * id + is_sync;
}

/* Never fails: without room, or with a `site` of 0, it is the function's entry for unknown places.
 */
struct shm_call *calls_find(struct shm *shm, uint64_t site, uint64_t what);

/* A file's number, which is 1 + its offset in file_paths; 0 if there is no room. */
uint32_t calls_add_file(struct shm *shm, const char *path);
