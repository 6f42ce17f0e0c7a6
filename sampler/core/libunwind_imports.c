/* This library comes first in its namespace, so these replace other libraries' for libunwind alone.
 * Runs in the signal handler. */
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "sampler/core/process.h"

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

/* It reads compressed symbol tables with these, for names that the sampler never asks for. */
static int refuse_to_decompress(void)
{
    enum { LZMA_PROG_ERROR = 11 };
    return LZMA_PROG_ERROR;
}

#define NEVER_CALLED(name) EXPORTED int name(void) __attribute__((alias("refuse_to_decompress")))
NEVER_CALLED(lzma_index_buffer_decode);
NEVER_CALLED(lzma_index_end);
NEVER_CALLED(lzma_index_size);
NEVER_CALLED(lzma_index_uncompressed_size);
NEVER_CALLED(lzma_stream_buffer_decode);
NEVER_CALLED(lzma_stream_footer_decode);
