/* Every function that -g times and counts. The sampler makes its wrappers from these lists, and the
 * launcher its names. Arguments are numbered from 0. */
#pragma once

/* clang-format off */
/* Name, how its bytes are found, the arguments that hold its count, its datatype, its peer or root
 * and its communicator, and whether --mpi-sync puts a barrier before it. */
#define MPI_CALLS(X) \
    X(Init, NONE, 0, 0, NO, NO, 0) \
    X(Init_thread, NONE, 0, 0, NO, NO, 0) \
    X(Session_init, NONE, 0, 0, NO, NO, 0) \
    X(Abort, NONE, 0, 0, NO, NO, 0) \
    X(Finalize, NONE, 0, 0, NO, NO, 0) \
    X(Session_finalize, NONE, 0, 0, NO, NO, 0) \
    X(Send, PLAIN, 1, 2, 3, NO, 0) \
    X(Bsend, PLAIN, 1, 2, 3, NO, 0) \
    X(Ssend, PLAIN, 1, 2, 3, NO, 0) \
    X(Rsend, PLAIN, 1, 2, 3, NO, 0) \
    X(Isend, PLAIN, 1, 2, 3, NO, 0) \
    X(Ibsend, PLAIN, 1, 2, 3, NO, 0) \
    X(Issend, PLAIN, 1, 2, 3, NO, 0) \
    X(Irsend, PLAIN, 1, 2, 3, NO, 0) \
    X(Irecv, PLAIN, 1, 2, 3, NO, 0) \
    X(Sendrecv, PLAIN, 1, 2, 3, NO, 0) \
    X(Sendrecv_replace, PLAIN, 1, 2, 3, NO, 0) \
    X(Isendrecv, PLAIN, 1, 2, 3, NO, 0) \
    X(Isendrecv_replace, PLAIN, 1, 2, 3, NO, 0) \
    X(Recv, RECEIVED, 1, 2, 3, NO, 0) \
    X(Mrecv, PLAIN, 1, 2, NO, NO, 0) \
    X(Imrecv, PLAIN, 1, 2, NO, NO, 0) \
    X(Probe, NONE, 0, 0, NO, NO, 0) \
    X(Iprobe, NONE, 0, 0, NO, NO, 0) \
    X(Mprobe, NONE, 0, 0, NO, NO, 0) \
    X(Improbe, NONE, 0, 0, NO, NO, 0) \
    X(Wait, NONE, 0, 0, NO, NO, 0) \
    X(Waitall, NONE, 0, 0, NO, NO, 0) \
    X(Waitany, NONE, 0, 0, NO, NO, 0) \
    X(Waitsome, NONE, 0, 0, NO, NO, 0) \
    X(Test, NONE, 0, 0, NO, NO, 0) \
    X(Testall, NONE, 0, 0, NO, NO, 0) \
    X(Testany, NONE, 0, 0, NO, NO, 0) \
    X(Testsome, NONE, 0, 0, NO, NO, 0) \
    X(Start, NONE, 0, 0, NO, NO, 0) \
    X(Startall, NONE, 0, 0, NO, NO, 0) \
    X(Send_init, NONE, 0, 0, NO, NO, 0) \
    X(Recv_init, NONE, 0, 0, NO, NO, 0) \
    X(Request_free, NONE, 0, 0, NO, NO, 0) \
    X(Barrier, NONE, 0, 0, NO, 0, 1) \
    X(Bcast, PLAIN, 1, 2, 3, 4, 1) \
    X(Reduce, PLAIN, 2, 3, 5, 6, 1) \
    X(Allreduce, PLAIN, 2, 3, NO, 5, 1) \
    X(Scan, PLAIN, 2, 3, NO, 5, 1) \
    X(Exscan, PLAIN, 2, 3, NO, 5, 1) \
    X(Gather, GATHER, 1, 2, 6, 7, 1) \
    X(Gatherv, GATHERV, 1, 2, 7, 8, 1) \
    X(Allgather, GATHER, 1, 2, NO, 6, 1) \
    X(Allgatherv, GATHERV, 1, 2, NO, 7, 1) \
    X(Scatter, SCATTER, 4, 5, 6, 7, 1) \
    X(Scatterv, SCATTERV, 5, 6, 7, 8, 1) \
    X(Alltoall, ALLTOALL, 1, 2, NO, 6, 1) \
    X(Alltoallv, ALLTOALLV, 1, 3, NO, 8, 1) \
    X(Alltoallw, NONE, 0, 0, NO, 8, 1) \
    X(Reduce_scatter, SUM_OF_COUNTS, 2, 3, NO, 5, 1) \
    X(Reduce_scatter_block, COUNT_FOR_EACH, 2, 3, NO, 5, 1) \
    X(Ibarrier, NONE, 0, 0, NO, 0, 0) \
    X(Ibcast, PLAIN, 1, 2, 3, 4, 0) \
    X(Ireduce, PLAIN, 2, 3, 5, 6, 0) \
    X(Iallreduce, PLAIN, 2, 3, NO, 5, 0) \
    X(Iscan, PLAIN, 2, 3, NO, 5, 0) \
    X(Iexscan, PLAIN, 2, 3, NO, 5, 0) \
    X(Igather, GATHER, 1, 2, 6, 7, 0) \
    X(Igatherv, GATHERV, 1, 2, 7, 8, 0) \
    X(Iallgather, GATHER, 1, 2, NO, 6, 0) \
    X(Iallgatherv, GATHERV, 1, 2, NO, 7, 0) \
    X(Iscatter, SCATTER, 4, 5, 6, 7, 0) \
    X(Iscatterv, SCATTERV, 5, 6, 7, 8, 0) \
    X(Ialltoall, ALLTOALL, 1, 2, NO, 6, 0) \
    X(Ialltoallv, ALLTOALLV, 1, 3, NO, 8, 0) \
    X(Ialltoallw, NONE, 0, 0, NO, 8, 0) \
    X(Ireduce_scatter, SUM_OF_COUNTS, 2, 3, NO, 5, 0) \
    X(Ireduce_scatter_block, COUNT_FOR_EACH, 2, 3, NO, 5, 0) \
    X(Neighbor_allgather, PLAIN, 1, 2, NO, NO, 0) \
    X(Neighbor_allgatherv, PLAIN, 1, 2, NO, NO, 0) \
    X(Neighbor_alltoall, PLAIN, 1, 2, NO, NO, 0) \
    X(Neighbor_alltoallv, NONE, 0, 0, NO, NO, 0) \
    X(Neighbor_alltoallw, NONE, 0, 0, NO, NO, 0) \
    X(Ineighbor_allgather, PLAIN, 1, 2, NO, NO, 0) \
    X(Ineighbor_allgatherv, PLAIN, 1, 2, NO, NO, 0) \
    X(Ineighbor_alltoall, PLAIN, 1, 2, NO, NO, 0) \
    X(Ineighbor_alltoallv, NONE, 0, 0, NO, NO, 0) \
    X(Ineighbor_alltoallw, NONE, 0, 0, NO, NO, 0) \
    X(Put, PLAIN, 1, 2, 3, NO, 0) \
    X(Get, PLAIN, 1, 2, 3, NO, 0) \
    X(Accumulate, PLAIN, 1, 2, 3, NO, 0) \
    X(Rput, PLAIN, 1, 2, 3, NO, 0) \
    X(Rget, PLAIN, 1, 2, 3, NO, 0) \
    X(Raccumulate, PLAIN, 1, 2, 3, NO, 0) \
    X(Get_accumulate, PLAIN, 4, 5, 6, NO, 0) \
    X(Rget_accumulate, PLAIN, 4, 5, 6, NO, 0) \
    X(Fetch_and_op, PLAIN, NO, 2, 3, NO, 0) \
    X(Compare_and_swap, PLAIN, NO, 3, 4, NO, 0) \
    X(Win_create, NONE, 0, 0, NO, NO, 0) \
    X(Win_create_dynamic, NONE, 0, 0, NO, NO, 0) \
    X(Win_allocate, NONE, 0, 0, NO, NO, 0) \
    X(Win_allocate_shared, NONE, 0, 0, NO, NO, 0) \
    X(Win_free, NONE, 0, 0, NO, NO, 0) \
    X(Win_fence, NONE, 0, 0, NO, NO, 0) \
    X(Win_post, NONE, 0, 0, NO, NO, 0) \
    X(Win_start, NONE, 0, 0, NO, NO, 0) \
    X(Win_complete, NONE, 0, 0, NO, NO, 0) \
    X(Win_wait, NONE, 0, 0, NO, NO, 0) \
    X(Win_lock, NONE, 0, 0, NO, NO, 0) \
    X(Win_lock_all, NONE, 0, 0, NO, NO, 0) \
    X(Win_unlock, NONE, 0, 0, NO, NO, 0) \
    X(Win_unlock_all, NONE, 0, 0, NO, NO, 0) \
    X(Win_flush, NONE, 0, 0, NO, NO, 0) \
    X(Win_flush_all, NONE, 0, 0, NO, NO, 0) \
    X(Win_flush_local, NONE, 0, 0, NO, NO, 0) \
    X(Win_flush_local_all, NONE, 0, 0, NO, NO, 0) \
    X(Win_sync, NONE, 0, 0, NO, NO, 0) \
    X(File_open, NONE, 0, 0, NO, NO, 0) \
    X(File_close, NONE, 0, 0, NO, NO, 0) \
    X(File_delete, NONE, 0, 0, NO, NO, 0) \
    X(File_sync, NONE, 0, 0, NO, NO, 0) \
    X(File_set_view, NONE, 0, 0, NO, NO, 0) \
    X(File_set_size, NONE, 0, 0, NO, NO, 0) \
    X(File_preallocate, NONE, 0, 0, NO, NO, 0) \
    X(File_seek, NONE, 0, 0, NO, NO, 0) \
    X(File_seek_shared, NONE, 0, 0, NO, NO, 0) \
    X(File_read, PLAIN, 2, 3, NO, NO, 0) \
    X(File_read_all, PLAIN, 2, 3, NO, NO, 0) \
    X(File_read_shared, PLAIN, 2, 3, NO, NO, 0) \
    X(File_read_ordered, PLAIN, 2, 3, NO, NO, 0) \
    X(File_read_all_begin, PLAIN, 2, 3, NO, NO, 0) \
    X(File_iread, PLAIN, 2, 3, NO, NO, 0) \
    X(File_iread_all, PLAIN, 2, 3, NO, NO, 0) \
    X(File_read_at, PLAIN, 3, 4, NO, NO, 0) \
    X(File_read_at_all, PLAIN, 3, 4, NO, NO, 0) \
    X(File_read_at_all_begin, PLAIN, 3, 4, NO, NO, 0) \
    X(File_iread_at, PLAIN, 3, 4, NO, NO, 0) \
    X(File_iread_at_all, PLAIN, 3, 4, NO, NO, 0) \
    X(File_read_all_end, NONE, 0, 0, NO, NO, 0) \
    X(File_read_at_all_end, NONE, 0, 0, NO, NO, 0) \
    X(File_write, PLAIN, 2, 3, NO, NO, 0) \
    X(File_write_all, PLAIN, 2, 3, NO, NO, 0) \
    X(File_write_shared, PLAIN, 2, 3, NO, NO, 0) \
    X(File_write_ordered, PLAIN, 2, 3, NO, NO, 0) \
    X(File_write_all_begin, PLAIN, 2, 3, NO, NO, 0) \
    X(File_iwrite, PLAIN, 2, 3, NO, NO, 0) \
    X(File_iwrite_all, PLAIN, 2, 3, NO, NO, 0) \
    X(File_write_at, PLAIN, 3, 4, NO, NO, 0) \
    X(File_write_at_all, PLAIN, 3, 4, NO, NO, 0) \
    X(File_write_at_all_begin, PLAIN, 3, 4, NO, NO, 0) \
    X(File_iwrite_at, PLAIN, 3, 4, NO, NO, 0) \
    X(File_iwrite_at_all, PLAIN, 3, 4, NO, NO, 0) \
    X(File_write_all_end, NONE, 0, 0, NO, NO, 0) \
    X(File_write_at_all_end, NONE, 0, 0, NO, NO, 0) \
    X(Comm_dup, NONE, 0, 0, NO, NO, 0) \
    X(Comm_split, NONE, 0, 0, NO, NO, 0) \
    X(Comm_split_type, NONE, 0, 0, NO, NO, 0) \
    X(Comm_create, NONE, 0, 0, NO, NO, 0) \
    X(Comm_create_group, NONE, 0, 0, NO, NO, 0) \
    X(Comm_create_from_group, NONE, 0, 0, NO, NO, 0) \
    X(Comm_free, NONE, 0, 0, NO, NO, 0) \
    X(Cart_create, NONE, 0, 0, NO, NO, 0) \
    X(Cart_sub, NONE, 0, 0, NO, NO, 0) \
    X(Dist_graph_create_adjacent, NONE, 0, 0, NO, NO, 0) \
    X(Intercomm_create, NONE, 0, 0, NO, NO, 0) \
    X(Intercomm_merge, NONE, 0, 0, NO, NO, 0) \
    X(Comm_rank, NONE, 0, 0, NO, NO, 0) \
    X(Comm_size, NONE, 0, 0, NO, NO, 0)

/* Symbol, the name shown, what names its file, the argument that does, and how its bytes are
 * found. */
#define IO_CALLS(X) \
    X(read, read, FD, 0, RESULT) \
    X(readv, readv, FD, 0, RESULT) \
    X(pread, pread, FD, 0, RESULT) \
    X(preadv, preadv, FD, 0, RESULT) \
    X(write, write, FD, 0, RESULT) \
    X(writev, writev, FD, 0, RESULT) \
    X(pwrite, pwrite, FD, 0, RESULT) \
    X(pwritev, pwritev, FD, 0, RESULT) \
    X(pread64, pread, FD, 0, RESULT) \
    X(pwrite64, pwrite, FD, 0, RESULT) \
    X(preadv64, preadv, FD, 0, RESULT) \
    X(pwritev64, pwritev, FD, 0, RESULT) \
    X(__read_chk, read, FD, 0, RESULT) \
    X(__pread_chk, pread, FD, 0, RESULT) \
    X(__pread64_chk, pread, FD, 0, RESULT) \
    X(sendfile, sendfile, FD, 0, RESULT) \
    X(sendfile64, sendfile, FD, 0, RESULT) \
    X(copy_file_range, copy_file_range, FD, 2, RESULT) \
    X(lseek, lseek, FD, 0, NONE) \
    X(lseek64, lseek, FD, 0, NONE) \
    X(fsync, fsync, FD, 0, NONE) \
    X(fdatasync, fdatasync, FD, 0, NONE) \
    X(ftruncate, ftruncate, FD, 0, NONE) \
    X(ftruncate64, ftruncate, FD, 0, NONE) \
    X(open, open, NEW_FD, 0, NONE) \
    X(open64, open, NEW_FD, 0, NONE) \
    X(__open_2, open, NEW_FD, 0, NONE) \
    X(__open64_2, open, NEW_FD, 0, NONE) \
    X(openat, openat, NEW_FD, 0, NONE) \
    X(openat64, openat, NEW_FD, 0, NONE) \
    X(creat, creat, NEW_FD, 0, NONE) \
    X(creat64, creat, NEW_FD, 0, NONE) \
    X(close, close, CLOSED_FD, 0, NONE) \
    X(dup2, dup2, CLOSED_FD, 1, NONE) \
    X(dup3, dup3, CLOSED_FD, 1, NONE) \
    X(closefrom, closefrom, MANY_FDS, 0, NONE) \
    X(close_range, close_range, MANY_FDS, 0, NONE) \
    X(fopen, fopen, NEW_STREAM, 0, NONE) \
    X(fopen64, fopen, NEW_STREAM, 0, NONE) \
    X(freopen, freopen, CLOSED_STREAM, 2, NONE) \
    X(freopen64, freopen, CLOSED_STREAM, 2, NONE) \
    X(fclose, fclose, CLOSED_STREAM, 0, NONE) \
    X(pclose, pclose, CLOSED_STREAM, 0, NONE) \
    X(fread, fread, STREAM, 3, ITEMS) \
    X(fwrite, fwrite, STREAM, 3, ITEMS) \
    X(fread_unlocked, fread_unlocked, STREAM, 3, ITEMS) \
    X(fwrite_unlocked, fwrite_unlocked, STREAM, 3, ITEMS) \
    X(__fread_chk, fread, STREAM, 4, CHECKED_ITEMS) \
    X(fgets, fgets, STREAM, 2, LINE) \
    X(__fgets_chk, fgets, STREAM, 3, LINE) \
    X(getline, getline, STREAM, 2, RESULT) \
    X(getdelim, getdelim, STREAM, 3, RESULT) \
    X(__getdelim, getdelim, STREAM, 3, RESULT) \
    X(fputs, fputs, STREAM, 1, TEXT) \
    X(puts, puts, STDOUT, 0, TEXT_LINE) \
    X(putchar, putchar, STDOUT, 0, CHARACTER) \
    X(fputc, fputc, STREAM, 1, CHARACTER) \
    X(putc, putc, STREAM, 1, CHARACTER) \
    X(fgetc, fgetc, STREAM, 0, CHARACTER) \
    X(getc, getc, STREAM, 0, CHARACTER) \
    X(fflush, fflush, STREAM, 0, NONE) \
    X(fseek, fseek, STREAM, 0, NONE) \
    X(fseeko, fseeko, STREAM, 0, NONE) \
    X(fseeko64, fseeko, STREAM, 0, NONE) \
    X(vprintf, vprintf, STDOUT, 0, PRINTED) \
    X(__vprintf_chk, vprintf, STDOUT, 0, PRINTED) \
    X(vfprintf, vfprintf, STREAM, 0, PRINTED) \
    X(__vfprintf_chk, vfprintf, STREAM, 0, PRINTED) \
    X(__isoc99_vfscanf, vfscanf, STREAM, 0, NONE)

/* The same, for those whose wrappers are written out. */
#define VARIADIC_IO_CALLS(X) \
    X(fprintf, fprintf, STREAM, 0, PRINTED) \
    X(__fprintf_chk, fprintf, STREAM, 0, PRINTED) \
    X(printf, printf, STDOUT, 0, PRINTED) \
    X(__printf_chk, printf, STDOUT, 0, PRINTED) \
    X(__isoc99_fscanf, fscanf, STREAM, 0, NONE)

/* Waits for other threads. */
#define WAIT_CALLS(X) \
    X(pthread_mutex_lock) X(pthread_mutex_timedlock) X(pthread_mutex_clocklock) \
    X(pthread_spin_lock) X(pthread_rwlock_rdlock) X(pthread_rwlock_wrlock) \
    X(pthread_rwlock_timedrdlock) X(pthread_rwlock_timedwrlock) X(pthread_cond_wait) \
    X(pthread_cond_timedwait) X(pthread_cond_clockwait) X(pthread_barrier_wait) \
    X(pthread_join) X(pthread_timedjoin_np) X(sem_wait) X(sem_timedwait) X(mtx_lock) \
    X(cnd_wait) X(thrd_join)

/* Waits inside a parallel region, which are not the waiting thread's work. */
#define OMP_WAIT_CALLS(X) \
    X(GOMP_barrier) X(GOMP_barrier_cancel) X(GOMP_loop_end) X(GOMP_loop_end_cancel) \
    X(GOMP_sections_end) X(GOMP_critical_start) X(GOMP_critical_name_start) \
    X(GOMP_ordered_start) X(__kmpc_barrier) X(__kmpc_cancel_barrier) X(__kmpc_critical) \
    X(__kmpc_ordered) X(__kmpc_reduce) X(__kmpc_reduce_nowait) X(__kmpc_end_reduce)

/* Those that take a parallel region's function and its data first. */
#define GOMP_PARALLEL_CALLS(X) \
    X(GOMP_parallel) X(GOMP_parallel_sections) X(GOMP_parallel_loop_static) \
    X(GOMP_parallel_loop_dynamic) X(GOMP_parallel_loop_guided) X(GOMP_parallel_loop_runtime) \
    X(GOMP_parallel_loop_nonmonotonic_dynamic) X(GOMP_parallel_loop_nonmonotonic_guided) \
    X(GOMP_parallel_loop_nonmonotonic_runtime) \
    X(GOMP_parallel_loop_maybe_nonmonotonic_runtime)

/* Their wrappers are written out. */
#define HEAP_CALLS(X) \
    X(malloc) X(calloc) X(realloc) X(free) X(memalign) X(aligned_alloc) X(posix_memalign) \
    X(valloc)

/* clang-format on */

#define MPI_CALL_ID(name, ...) CALL_MPI_##name,
#define CALL_ID(name) CALL_##name,
#define IO_CALL_ID(name, ...) CALL_##name,

enum call_id {
    MPI_CALLS(MPI_CALL_ID) IO_CALLS(IO_CALL_ID) VARIADIC_IO_CALLS(IO_CALL_ID) WAIT_CALLS(CALL_ID)
        OMP_WAIT_CALLS(CALL_ID) HEAP_CALLS(CALL_ID)
            CALL_PARALLEL_REGION, /* as the thread that opens it sees it */
    CALL_PARALLEL_WORK,           /* one thread's part in it, less its waits */
    CALL_COUNT
};
