/* The exact counts of -g in shared memory. Lock-free; wrapped functions run in signal handlers. */
#pragma once

#include "shm/peers.h"
#include "shm/tree.h"

enum {
    SHM_MAX_CALLS = 1 << 17,
    SHM_CALL_SLOTS = 2 * SHM_MAX_CALLS,
    SHM_FILE_SLOTS = 1 << 15,
    SHM_FILE_PATH_BYTES = 1 << 20,
    SHM_HEAP_OWNERS = 1024,
};

/* One thread's calls to one function from one stack. */
struct shm_call {
    _Atomic uint64_t what; /* call_what(); 0 until the entry is complete */
    uint64_t site;         /* a frame's key, or 0 */
    _Atomic uint64_t calls;
    _Atomic uint64_t ns;
    _Atomic uint64_t bytes;
    /* For the heap. `live` has not changed since the peak unless `peak_number` is the latest. */
    _Atomic int64_t live;
    int64_t live_at_peak;
    uint32_t peak_number;
    uint32_t node; /* of the stack in the tree; 0 if only the site is known */
};

/* A process whose blocks are part of the rank's live heap. */
struct shm_heap_owner {
    _Atomic int32_t pid;    /* 0 while the entry is free */
    uint32_t first_call;    /* none of its entries lies before this */
    uint64_t token_address; /* where the process has the segment's token, until it calls exec */
    _Atomic int64_t live_without_place;
};

/* Lies behind the tree, in a segment for -g. */
struct shm_calls {
    _Atomic uint32_t placed_count; /* of the entries behind the first CALL_COUNT */
    _Atomic uint32_t nodes_made;
    _Atomic uint32_t file_path_bytes_used;
    _Atomic uint32_t heap_owners_used;
    _Atomic uint64_t io_bytes_left_out; /* seen, but MPI's own or while recording was off */
    _Alignas(64) _Atomic int64_t heap_live;
    _Atomic uint32_t heap_peak_number;
    _Alignas(64) struct shm_heap_owner heap_owners[SHM_HEAP_OWNERS];
    _Atomic uint32_t files[SHM_FILE_SLOTS]; /* a hash table of files' numbers */
    char file_paths[SHM_FILE_PATH_BYTES];
    _Atomic uint32_t slots[SHM_CALL_SLOTS]; /* a hash table of indices into `entries` */
    /* The first CALL_COUNT are each function's entry for what finds no room. */
    _Alignas(64) struct shm_call entries[SHM_MAX_CALLS];
    struct shm_peers peers;
};

static inline uint32_t calls_entry_count(const struct shm_calls *calls)
{
    uint32_t placed = atomic_load(&calls->placed_count);
    return placed < SHM_MAX_CALLS - CALL_COUNT ? CALL_COUNT + placed : SHM_MAX_CALLS;
}

/* A call's detail is a file for I/O, an owner for the heap, and mpi_detail() for MPI. */
enum { BIN_OF_SYNC = SIZE_BINS, FILE_BITS = 20, DETAIL_BITS = 23, ID_BITS = 11 };

/* `bin` is one of sizes, or BIN_OF_SYNC. */
static inline uint32_t mpi_detail(unsigned bin, uint32_t file)
{
    return bin << FILE_BITS | file;
}

static inline uint64_t call_what(enum call_id id, uint32_t detail, uint32_t thread_id)
{
    return ((uint64_t)thread_id << ID_BITS | (id + 1)) << DETAIL_BITS | detail;
}

static inline unsigned what_id(uint64_t what)
{
    return (what >> DETAIL_BITS) % (1 << ID_BITS) - 1;
}

static inline uint32_t what_detail(uint64_t what)
{
    return what % (1 << DETAIL_BITS);
}

static inline uint32_t what_thread_id(uint64_t what)
{
    return what >> (ID_BITS + DETAIL_BITS);
}

/* Names a wrapped function, or the barrier that --mpi-sync puts before it. */
static inline uint32_t call_code(enum call_id id, bool is_sync)
{
    return 2 * id + is_sync;
}

/* The stack's node. 0 once the calls have used their share of the tree, which samples need too. */
uint32_t calls_node_of(struct shm *shm, struct shm_calls *calls, const struct stack *stack,
                       struct tree_path *path);

/* Never fails. As room runs out, it gives an entry for the site alone, and then the function's
 * entry for unknown places. */
struct shm_call *calls_find(struct shm *shm, struct shm_calls *calls, uint64_t site, uint32_t node,
                            uint64_t what);

/* A file's number, which is 1 + its offset in file_paths; 0 if there is no room. */
uint32_t calls_add_file(struct shm_calls *calls, const char *path);
