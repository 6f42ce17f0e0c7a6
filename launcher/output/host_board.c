#include "launcher/output/host_board.h"

#include <fcntl.h>
#include <sys/mman.h>

/* Posts lie behind the board in its file, each in blocks that no other ever has. */
enum { BLOCK_BYTES = 1 << 16, SIZE_BITS = 24 };

/* The bytes of the file that are locked. */
enum { PEN_BYTE, FIRST_SEAT_BYTE };

_Static_assert(LARGEST_GATHERED_BYTES < 1 << SIZE_BITS, "a post's size does not fit");

static off_t offset_of(uint64_t post)
{
    return (off_t)((howmany(sizeof(struct board_memory), BLOCK_BYTES) + (post >> SIZE_BITS)) *
                   BLOCK_BYTES);
}

static size_t size_of(uint64_t post)
{
    return post % (1 << SIZE_BITS);
}

struct host_board *host_board_open(uint64_t key)
{
    struct meeting meeting = meeting_join(key, sizeof(struct board_memory));
    struct board_memory *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, meeting.memory, 0);
    if (shared == MAP_FAILED) {
        cleanup_close(&meeting.door);
        cleanup_close(&meeting.memory);
        return NULL;
    }
    struct host_board *board = xmalloc(sizeof *board);
    *board = (struct host_board){meeting, shared, NULL};
    return board;
}

struct board_seat *host_board_add_seat(struct host_board *board, unsigned rank)
{
    for (unsigned step = 0; step < MOST_GATHERED_RANKS; step++) {
        struct board_seat *seat = &board->shared->seats[(rank + step) % MOST_GATHERED_RANKS];
        uint32_t found = 0;
        if (atomic_compare_exchange_strong(&seat->rank_number, &found, rank + 1))
            return seat;
        if (found == rank + 1) {
            errno = EEXIST;
            return NULL;
        }
    }
    errno = ENOSPC;
    return NULL;
}

static bool set_lock(const struct host_board *board, off_t byte, short type)
{
    struct flock lock = {.l_type = type, .l_start = byte, .l_len = 1};
    return fcntl(board->meeting.memory, F_SETLK, &lock) == 0;
}

static bool set_seat_lock(const struct host_board *board, short type)
{
    return set_lock(board, FIRST_SEAT_BYTE + (board->seat - board->shared->seats), type);
}

bool host_board_sit(struct host_board *board, unsigned rank)
{
    return (board->seat = host_board_add_seat(board, rank)) && set_seat_lock(board, F_WRLCK);
}

/* Of two that leave at once, at least one finds the other gone. */
pid_t host_board_leave(struct host_board *board)
{
    if (board->seat)
        set_seat_lock(board, F_UNLCK);
    struct flock other = {.l_type = F_WRLCK, .l_start = FIRST_SEAT_BYTE};
    return fcntl(board->meeting.memory, F_GETLK, &other) == 0 && other.l_type != F_UNLCK
               ? MAX(other.l_pid, 0)
               : 0;
}

bool host_board_post(struct host_board *board, const struct bytes *rank_file)
{
    size_t size = rank_file->size;
    if (size > LARGEST_GATHERED_BYTES)
        return false;
    uint64_t block = atomic_fetch_add(&board->shared->blocks_used, howmany(size, BLOCK_BYTES));
    uint64_t post = block << SIZE_BITS | size;
    if (pwrite(board->meeting.memory, rank_file->data, size, offset_of(post)) != (ssize_t)size)
        return false;
    uint64_t old = atomic_exchange(&board->seat->post, post);
    if (old)
        fallocate(board->meeting.memory, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset_of(old),
                  (off_t)roundup(size_of(old), BLOCK_BYTES));
    return true;
}

bool host_board_take_pen(const struct host_board *board)
{
    return set_lock(board, PEN_BYTE, F_WRLCK);
}

void host_board_drop_pen(const struct host_board *board)
{
    set_lock(board, PEN_BYTE, F_UNLCK);
}

/* A post that is replaced meanwhile turns into zeros, and the new one is taken instead. */
static uint64_t append_post(const struct host_board *board, const struct board_seat *seat,
                            struct bytes *contents)
{
    for (uint64_t post; (post = atomic_load(&seat->post));) {
        size_t size = size_of(post);
        ssize_t copied =
            pread(board->meeting.memory, bytes_reserve(contents, size), size, offset_of(post));
        if (post != atomic_load(&seat->post))
            continue;
        contents->size += copied == (ssize_t)size ? size : 0;
        return copied == (ssize_t)size ? post : 0;
    }
    return 0;
}

struct bytes host_board_collect(const struct host_board *board, uint64_t posts[MOST_GATHERED_RANKS])
{
    AUTO_BYTES struct bytes contents = {0};
    host_index index = {0};
    for (size_t i = 0; i < MOST_GATHERED_RANKS; i++) {
        const struct board_seat *seat = &board->shared->seats[i];
        if ((posts[i] = append_post(board, seat, &contents)))
            *ARRAY_ADD(index) = (struct host_entry){seat->rank_number - 1, size_of(posts[i])};
    }
    struct bytes file = host_file_encode(&index, &contents);
    free(index.items);
    return file;
}

bool host_board_claim(struct host_board *board, const char *what)
{
    uint64_t hash = hash_text(0, what) | 1;
    for (unsigned step = 0; step < MOST_CLAIMED_COPIES; step++) {
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(
                &board->shared->claimed_copies[(hash / 2 + step) % MOST_CLAIMED_COPIES], &found,
                hash))
            return true;
        if (found == hash)
            return false;
    }
    return true;
}
