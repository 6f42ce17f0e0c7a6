/* The wrappers of -g, and the few that are always on. A wrapper is put in place only if its group
 * is wanted, so a group that is off costs nothing. They run wherever the program calls the real
 * functions, signal handlers included: they take no lock and allocate nothing. */
#pragma once

#include "sampler/calls/bindings.h"
#include "sampler/calls/call_paths.h"
#include "sampler/core/withdrawal.h"
#include "shm/calls.h"

/* Every wrapped function takes only integers and pointers, so one shape of call serves a family.
 * Arguments beyond its own are junk that it never looks at. */
#define SIX_WORDS long a0, long a1, long a2, long a3, long a4, long a5

static inline long call_with_six_words(void *function, const long *a)
{
    return ((long (*)(SIX_WORDS))function)(a[0], a[1], a[2], a[3], a[4], a[5]);
}

/* These wrap every library's definition of their functions. */
extern const struct wrapper_family mpi_family, openmp_family, openmp_task_family,
    openmp_wait_family, wait_family, io_family, heap_family;

/* Stands in for the first definition only. A table of them ends with a NULL symbol. */
struct wrapper {
    const char *symbol;
    void *replacement; /* NULL only looks the original up */
    void **original;
    unsigned group; /* from WANTED_REGIONS on */
    bool is_always_on;
};

/* The program's own copy of a library's variable if it has one, and else the library's. */
void *program_variable(const struct dynamic_symbols *library, const char *name);

static inline bool group_is_on(unsigned group)
{
    return process.shm->wanted_wrappers >> group & 1;
}

/* The calling thread, if its calls are to be counted. */
static inline struct thread *counting_thread(void)
{
    struct thread *thread = this_thread;
    return thread && thread->slot && !sampler_is_withdrawn() ? thread : NULL;
}

/* Counts one call, before it is made if possible, since it may never return. NULL while recording
 * is off. */
struct shm_call *call_count(const struct thread *thread, const struct call_path *path,
                            enum call_id id, uint32_t detail);

/* Only one thread, and none of its signal handlers, has the stack of an entry with a node. That
 * spares it atomic additions, which cost as much as all the rest. */
static inline void call_add(const struct shm_call *entry, _Atomic uint64_t *sum, int64_t amount)
{
    uint64_t what = atomic_load_explicit(&entry->what, memory_order_relaxed);
    if (entry->node && what_thread_id(what) != THREAD_ID_POOL)
        atomic_store_explicit(sum, atomic_load_explicit(sum, memory_order_relaxed) + amount,
                              memory_order_relaxed);
    else if (amount)
        atomic_fetch_add_explicit(sum, amount, memory_order_relaxed);
}

/* `entry` may be NULL. */
static inline void call_add_result(struct shm_call *entry, int64_t ns, uint64_t bytes)
{
    if (!entry)
        return;
    call_add(entry, &entry->ns, ns);
    call_add(entry, &entry->bytes, (int64_t)bytes);
}

/* Around a call that is a row among the regions and a bar on the timeline, unless `thread` is NULL.
 * The first returns the time, and the second how long the call took. */
int64_t call_begin(struct thread *thread, enum call_id id, bool is_sync);
int64_t call_end(struct thread *thread, enum call_id id, bool is_sync, int64_t start_ns);
