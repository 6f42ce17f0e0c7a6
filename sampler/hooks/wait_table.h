/* The calls that a sample can fail or cut short. Those with a mask are always hooked, and the
 * others only beside counters. Calls that the kernel restarts by itself are not here. */
#pragma once

/* The columns are members of `struct wait`. Numbers are the positions of arguments. */
#define TIMEOUT(kind, at) .timeout = TIMEOUT_##kind, .timeout_at = at
#define MASK(kind, at) .mask = MASK_##kind, .mask_at = at
#define FAILS(kind) .failure = FAILS_##kind
#define MOVES(kind, at) .transfer = TRANSFER_##kind, .size_at = at
#define PLAIN .timeout = TIMEOUT_AS_IS

/* clang-format off */
/* Functions whose system call has the same name and arguments. */
#define SHARED_WAITS(X) \
    X(nanosleep, TIMEOUT(SLEEP, 0)) \
    X(epoll_pwait, TIMEOUT(MILLISECONDS, 3), MASK(POINTER, 4)) \
    X(epoll_pwait2, TIMEOUT(TIMESPEC, 3), MASK(POINTER, 4)) \
    X(semop, PLAIN) \
    X(semtimedop, TIMEOUT(TIMESPEC, 3)) \
    X(msgrcv, PLAIN) \
    X(msgsnd, PLAIN) \
    X(accept, PLAIN) \
    X(accept4, PLAIN) \
    X(connect, PLAIN) \
    X(recvmmsg, PLAIN) \
    X(sendmmsg, PLAIN) \
    X(fallocate, PLAIN) \
    X(read, MOVES(READ, 2)) \
    X(readv, MOVES(READ_VECTOR, 2)) \
    X(write, MOVES(WRITE, 2)) \
    X(writev, MOVES(WRITE_VECTOR, 2)) \
    X(recvfrom, MOVES(RECEIVE, 2)) \
    X(recvmsg, MOVES(RECEIVE_MESSAGE, 1)) \
    X(sendto, MOVES(SEND, 2)) \
    X(sendmsg, MOVES(SEND_MESSAGE, 1)) \
    X(getrandom, MOVES(RANDOM, 1)) \
    X(sendfile, MOVES(COPY, 3)) \
    X(copy_file_range, MOVES(COPY, 4)) \
    OLD_WAITS_IF_SHARED(X)

/* Newer CPUs have these only as functions. */
#define OLD_WAITS(X) \
    X(poll, TIMEOUT(MILLISECONDS, 2)) \
    X(epoll_wait, TIMEOUT(MILLISECONDS, 3)) \
    X(select, PLAIN) \
    X(pause, PLAIN)

#define FUNCTION_WAITS(X) \
    X(sigsuspend, MASK(POINTER, 0)) \
    X(__xpg_sigpause, MASK(ONE_OPEN, 0)) \
    X(ppoll, TIMEOUT(TIMESPEC, 2), MASK(POINTER, 3)) \
    X(__ppoll_chk, TIMEOUT(TIMESPEC, 2), MASK(POINTER, 3)) \
    X(pselect, TIMEOUT(TIMESPEC, 4), MASK(POINTER, 5)) \
    X(__poll_chk, TIMEOUT(MILLISECONDS, 2)) \
    X(clock_nanosleep, TIMEOUT(CLOCK_SLEEP, 2), FAILS(WITH_ERROR)) \
    X(thrd_sleep, TIMEOUT(SLEEP, 0), FAILS(WITH_MINUS_ONE)) \
    X(usleep, TIMEOUT(MICROSECONDS, 0)) \
    X(sleep, TIMEOUT(SECONDS, 0), FAILS(BY_ENDING_EARLY)) \
    X(sigtimedwait, TIMEOUT(TIMESPEC, 2)) \
    X(sigwaitinfo, PLAIN) \
    X(sem_timedwait, PLAIN) \
    X(sem_clockwait, PLAIN) \
    X(aio_suspend, TIMEOUT(TIMESPEC, 2)) \
    X(tcdrain, PLAIN) \
    X(fallocate64, PLAIN) \
    X(posix_fallocate, FAILS(WITH_ERROR)) \
    X(posix_fallocate64, FAILS(WITH_ERROR)) \
    X(__read_chk, MOVES(READ, 2)) \
    X(recv, MOVES(RECEIVE, 2)) \
    X(__recv_chk, MOVES(RECEIVE_CHECKED, 2)) \
    X(__recvfrom_chk, MOVES(RECEIVE_CHECKED, 2)) \
    X(send, MOVES(SEND, 2)) \
    X(sendfile64, MOVES(COPY, 3)) \
    OLD_WAITS_UNLESS_SHARED(X)

/* For syscall(). The kernel counts the timeouts of ppoll and pselect6 down in place. */
#define SYSTEM_CALL_WAITS(X) \
    X(rt_sigsuspend, MASK(POINTER, 0)) \
    X(ppoll, MASK(POINTER, 3)) \
    X(pselect6, MASK(POINTER_TO_POINTER, 5)) \
    X(clock_nanosleep, TIMEOUT(CLOCK_SLEEP, 2)) \
    X(rt_sigtimedwait, TIMEOUT(TIMESPEC, 2)) \
    X(futex, TIMEOUT(FUTEX, 3)) \
    X(io_getevents, TIMEOUT(TIMESPEC, 4)) \
    X(io_uring_enter, PLAIN)
/* clang-format on */

#ifdef __x86_64__
#define OLD_WAITS_IF_SHARED OLD_WAITS
#define OLD_WAITS_UNLESS_SHARED(X)
#else
#define OLD_WAITS_IF_SHARED(X)
#define OLD_WAITS_UNLESS_SHARED OLD_WAITS
#endif
