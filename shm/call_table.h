/* Every function that -g times and counts. The sampler makes its wrappers from these lists, and the
 * launcher its names. */
#pragma once

#include "shm/io_table.h"
#include "shm/mpi_table.h"

/* clang-format off */
/* Waits for other threads. */
#define WAIT_CALLS(X) \
    X(pthread_mutex_lock) X(pthread_mutex_timedlock) X(pthread_mutex_clocklock) \
    X(pthread_spin_lock) X(pthread_rwlock_rdlock) X(pthread_rwlock_wrlock) \
    X(pthread_rwlock_timedrdlock) X(pthread_rwlock_timedwrlock) X(pthread_cond_wait) \
    X(pthread_cond_timedwait) X(pthread_cond_clockwait) X(pthread_barrier_wait) \
    X(pthread_join) X(pthread_timedjoin_np) X(sem_wait) X(sem_timedwait) X(mtx_lock) \
    X(cnd_wait) X(thrd_join) X(pthread_rwlock_clockrdlock) X(pthread_rwlock_clockwrlock) \
    X(pthread_clockjoin_np) X(sem_clockwait) X(mtx_timedlock) X(cnd_timedwait)

/* Waits inside a parallel region, which are not the waiting thread's work. */
#define OMP_WAIT_CALLS(X) \
    X(GOMP_barrier) X(GOMP_barrier_cancel) X(GOMP_loop_end) X(GOMP_loop_end_cancel) \
    X(GOMP_sections_end) X(GOMP_critical_start) X(GOMP_critical_name_start) \
    X(GOMP_sections_end_cancel) X(__kmpc_critical_with_hint) \
    X(GOMP_ordered_start) X(__kmpc_barrier) X(__kmpc_cancel_barrier) X(__kmpc_critical) \
    X(__kmpc_ordered) X(__kmpc_reduce) X(__kmpc_reduce_nowait) X(__kmpc_end_reduce) \
    X(GOMP_taskwait) X(GOMP_taskgroup_end) X(__kmpc_omp_taskwait) X(__kmpc_end_taskgroup)

/* Those that take a parallel region's function and its data first. */
#define GOMP_PARALLEL_CALLS(X) \
    X(GOMP_parallel) X(GOMP_parallel_sections) X(GOMP_parallel_loop_static) \
    X(GOMP_parallel_loop_dynamic) X(GOMP_parallel_loop_guided) X(GOMP_parallel_loop_runtime) \
    X(GOMP_parallel_loop_nonmonotonic_dynamic) X(GOMP_parallel_loop_nonmonotonic_guided) \
    X(GOMP_parallel_loop_nonmonotonic_runtime) \
    X(GOMP_parallel_loop_maybe_nonmonotonic_runtime)

/* `malloc` comes first. sampler/calls/heap.c has their other names, and C++'s operators. */
#define HEAP_CALLS(X) \
    X(malloc) X(calloc) X(realloc) X(free) X(memalign) X(aligned_alloc) X(posix_memalign) \
    X(valloc) X(pvalloc) X(reallocarray)

/* clang-format on */

#define MPI_CALL_ID(name, ...) CALL_MPI_##name,
#define CALL_ID(name) CALL_##name,
#define IO_CALL_ID(name, ...) CALL_##name,

enum call_id {
    MPI_CALLS(MPI_CALL_ID) IO_CALLS(IO_CALL_ID) VARIADIC_IO_CALLS(IO_CALL_ID) WAIT_CALLS(CALL_ID)
        OMP_WAIT_CALLS(CALL_ID) HEAP_CALLS(CALL_ID) CALL_new,
    CALL_delete,
    CALL_PARALLEL_REGION, /* as the thread that opens it sees it */
    CALL_PARALLEL_WORK,   /* one thread's part in it, less its waits */
    CALL_COUNT
};
