/* Finishes a read or write that a sample may have cut short: see waits.h. It goes on only where the
 * kernel would not have stopped by itself. */
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "sampler/hooks/hooks.h"
#include "sampler/hooks/waits.h"

/* The devices of this kind are /dev/zero, /dev/urandom and their kin. */
enum { MEMORY_DEVICES = 1, MOST_BYTES_AT_ONCE = 0x7ffff000 };

static bool never_runs_dry(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISCHR(status.st_mode) &&
           major(status.st_rdev) == MEMORY_DEVICES;
}

/* A signal does not stop a write to a file, but a limit does, and the next write is punished. */
static bool is_file(int fd)
{
    struct stat status;
    return fstat(fd, &status) != 0 || S_ISREG(status.st_mode);
}

static bool waits_for_all(int fd, long flags)
{
    int type;
    return (flags & (MSG_WAITALL | MSG_PEEK | MSG_OOB)) == MSG_WAITALL &&
           getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) == 0 &&
           type == SOCK_STREAM;
}

/* Repeats `whole` for what lies behind its first `done` bytes. Its buffer comes before its size. */
static size_t move_rest(const struct waiting_call *whole, size_t done)
{
    unsigned size_at = whole->wait->size_at;
    size_t size = whole->words[size_at];
    size = size < MOST_BYTES_AT_ONCE ? size : MOST_BYTES_AT_ONCE;
    for (bool goes_on = true; goes_on && done < size;) {
        struct waiting_call rest = *whole;
        rest.words[size_at] = (long)(size - done);
        if (whole->wait->transfer != TRANSFER_COPY)
            rest.words[size_at - 1] += (long)done;
        long moved = wait_through_samples(&rest);
        done += moved > 0 ? moved : 0;
        goes_on = moved > 0 && rest.may_be_cut;
    }
    return done;
}

static size_t move_pieces(enum wait_id id, int fd, const struct iovec *pieces, size_t count,
                          long flags, size_t done)
{
    size_t before = 0;
    for (const struct iovec *piece = pieces; piece < pieces + count && done >= before; piece++) {
        struct waiting_call call =
            wait_call_of(id, fd, (long)piece->iov_base, (long)piece->iov_len, flags);
        done = before + move_rest(&call, done - before);
        before += piece->iov_len;
    }
    return done;
}

static size_t finish(const struct waiting_call *call, size_t done)
{
    const long *word = call->words;
    int fd = (int)word[0];
    const struct iovec *pieces = (const struct iovec *)word[1];
    const struct msghdr *message = (const struct msghdr *)word[1];
    switch (call->wait->transfer) {
    case TRANSFER_READ:
        return never_runs_dry(fd) ? move_rest(call, done) : done;
    case TRANSFER_READ_VECTOR:
        return never_runs_dry(fd) ? move_pieces(WAIT_read, fd, pieces, (int)word[2], 0, done)
                                  : done;
    case TRANSFER_WRITE:
        return is_file(fd) ? done : move_rest(call, done);
    case TRANSFER_WRITE_VECTOR:
        return is_file(fd) ? done : move_pieces(WAIT_write, fd, pieces, (int)word[2], 0, done);
    case TRANSFER_RECEIVE:
        return waits_for_all(fd, word[3]) ? move_rest(call, done) : done;
    case TRANSFER_RECEIVE_CHECKED:
        return waits_for_all(fd, word[4]) ? move_rest(call, done) : done;
    case TRANSFER_RECEIVE_MESSAGE:
        /* Descriptors that came with the rest would be lost. */
        return !message->msg_control && waits_for_all(fd, word[2])
                   ? move_pieces(WAIT_recv, fd, message->msg_iov, message->msg_iovlen, word[2],
                                 done)
                   : done;
    case TRANSFER_SEND_MESSAGE:
        return move_pieces(WAIT_send, fd, message->msg_iov, message->msg_iovlen, word[2], done);
    default:
        return move_rest(call, done);
    }
}

long transfer_finish(const struct waiting_call *call, long done)
{
    int error = *real.errno_location();
    size_t total = finish(call, done);
    *real.errno_location() = error;
    return (long)total;
}
