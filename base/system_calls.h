/* What the headers of glibc 2.28 and Linux 4.18 lack. Safe anywhere, also in the signal handler. */
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

/* Calls that were added since Linux 5.1 have the same number on every CPU. */
#ifndef SYS_close_range
#define SYS_close_range 436
#endif
#ifndef SYS_io_uring_enter
#define SYS_io_uring_enter 426
#endif
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
#ifndef SYS_clone3
#define SYS_clone3 435
#endif
#ifndef SYS_pidfd_getfd
#define SYS_pidfd_getfd 438
#endif
#ifndef SYS_epoll_pwait2
#define SYS_epoll_pwait2 441
#endif

static inline pid_t own_thread_id(void)
{
    return (pid_t)syscall(SYS_gettid);
}
