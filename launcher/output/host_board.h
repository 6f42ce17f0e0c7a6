/* The memory in which the ranks of one host post their saves. Any of them can die at any
 * instruction: a post is published by one store, and the locks are the kernel's. */
#pragma once

#include <limits.h>
#include <stdatomic.h>
#include <sys/types.h>

#include "format/host_file.h"
#include "launcher/output/meeting.h"

enum { MOST_CLAIMED_COPIES = 4096 };

enum board_state { BOARD_NEW, BOARD_SETTLED, BOARD_ABANDONED };

struct board_seat {
    _Atomic uint32_t rank_number; /* 1 + the rank, or 0 */
    _Atomic uint64_t post;        /* its place and size; later posts are greater */
    _Atomic uint64_t written_post;
};

struct board_memory {
    _Atomic uint32_t state;
    /* These are set before it is settled. */
    char folder_name[PATH_MAX];
    unsigned file_number;
    bool folder_had_rank_files;
    int64_t start_ns;
    double luck;

    _Atomic int64_t due_ns; /* when the host's file should be written, or 0 */
    _Atomic int64_t written_ns;
    _Atomic uint64_t blocks_used;
    struct board_seat seats[MOST_GATHERED_RANKS];
    _Atomic uint64_t claimed_copies[MOST_CLAIMED_COPIES];
};

struct host_board {
    struct meeting meeting;
    struct board_memory *shared;
    struct board_seat *seat; /* this rank's */
};

/* NULL if the ranks cannot meet. */
struct host_board *host_board_open(uint64_t key);

/* NULL, with errno EEXIST if the rank has had a seat before. */
struct board_seat *host_board_add_seat(struct host_board *board, unsigned rank);
/* From then on, others know that this process lives. */
bool host_board_sit(struct host_board *board, unsigned rank);
/* Returns the pid of one that is still there, or 0. */
pid_t host_board_leave(struct host_board *board);

bool host_board_post(struct host_board *board, const struct bytes *rank_file);

/* Only the holder of the pen writes the host's file. This does not wait. */
bool host_board_take_pen(const struct host_board *board);
void host_board_drop_pen(const struct host_board *board);

/* Makes the host's file of the latest posts, and notes each seat's in `posts`. */
struct bytes host_board_collect(const struct host_board *board,
                                uint64_t posts[MOST_GATHERED_RANKS]);

/* Whether this rank is the host's first to ask for that. */
bool host_board_claim(struct host_board *board, const char *what);
