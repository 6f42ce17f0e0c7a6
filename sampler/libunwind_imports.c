/* This library comes first in its namespace, so these replace libc's for libunwind alone.
 * Runs in the signal handler. */
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "sampler/process.h"

/* libunwind opens a pipe for checks that only its local interface makes. The descriptors would
 * shift the program's numbers. */
EXPORTED int pipe2(int descriptors[2], int flags)
{
    (void)flags;
    descriptors[0] = descriptors[1] = -1;
    errno = ENOSYS;
    return -1;
}

/* It blocks all signals around its lock, which they already are in the handler. */
EXPORTED int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    (void)how, (void)set, (void)old;
    return 0;
}
