#include "launcher/output/gathering.h"

#include "base/files.h"
#include "shm/layout.h"

enum {
    /* From a post to its writing, in which the other ranks' posts arrive. */
    GATHERING_NS = 300 * NS_PER_MS,
    /* A rank that took the task may have died. */
    RETRY_NS = 1000 * NS_PER_MS,
    /* For the holder of the pen, who does what this rank would else do itself. */
    PATIENCE_NS = 500 * NS_PER_MS,
    US_BETWEEN_TRIES = 4000,
};

bool gathering_must_settle(struct host_board *board)
{
    int64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + PATIENCE_NS;
    while (board->shared->state == BOARD_NEW && clock_ns(CLOCK_MONOTONIC) < deadline_ns) {
        if (!host_board_take_pen(board))
            usleep(US_BETWEEN_TRIES);
        else if (board->shared->state == BOARD_NEW)
            return true;
        else
            host_board_drop_pen(board);
    }
    return false;
}

static void make_due(struct board_memory *shared, int64_t due_ns)
{
    for (int64_t old = shared->due_ns;
         (!old || old > due_ns) && !atomic_compare_exchange_weak(&shared->due_ns, &old, due_ns);)
        continue;
}

static bool write_posts(struct host_board *board, const char *path, enum publish_mode mode)
{
    struct board_memory *shared = board->shared;
    uint64_t posts[MOST_GATHERED_RANKS];
    shared->written_ns = clock_ns(CLOCK_MONOTONIC);
    AUTO_BYTES struct bytes file = host_board_collect(board, posts);
    bool is_written = file_publish(path, &file, mode);
    shared->due_ns = 0;
    for (size_t i = 0; is_written && i < MOST_GATHERED_RANKS; i++) {
        shared->seats[i].written_post = posts[i];
        if (shared->seats[i].post != posts[i])
            make_due(shared, shared->written_ns + GATHERING_NS);
    }
    return is_written;
}

bool gathering_settle(struct host_board *board, const char *path)
{
    board->shared->start_ns = clock_ns(CLOCK_MONOTONIC);
    /* The lower half leaves room for ranks that start later, and so must save sooner. */
    board->shared->luck = drand48() / 2;
    return write_posts(board, path, PUBLISH_NEW);
}

/* Many ranks that all must write at once are served by one or two writes. */
static bool write_own_post(struct host_board *board, const char *path)
{
    int64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + PATIENCE_NS;
    const struct board_seat *seat = board->seat;
    while (seat->written_post != seat->post && clock_ns(CLOCK_MONOTONIC) < deadline_ns) {
        if (host_board_take_pen(board)) {
            if (seat->written_post != seat->post)
                write_posts(board, path, PUBLISH_REPLACE);
            host_board_drop_pen(board);
            break;
        }
        usleep(US_BETWEEN_TRIES);
    }
    return seat->written_post == seat->post;
}

bool gathering_save(struct host_board *board, const char *path, const struct bytes *rank_file,
                    enum save_kind kind)
{
    struct board_memory *shared = board->shared;
    int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    if (!host_board_post(board, rank_file))
        return false;
    if (kind == SAVE_PERIODIC) {
        make_due(shared, now_ns + GATHERING_NS);
        return true;
    }
    pid_t heir = kind == SAVE_AT_ONCE ? 0 : host_board_leave(board);
    /* A rank that ends alone writes for itself. Only in a rush is that left to another. */
    int64_t written_ns = shared->written_ns;
    if (kind != SAVE_LAST || !heir ||
        (now_ns - written_ns > GATHERING_NS &&
         atomic_compare_exchange_strong(&shared->written_ns, &written_ns, now_ns)))
        return write_own_post(board, path);
    make_due(shared, shared->written_ns + GATHERING_NS);
    kill(heir, SAMPLE_SIGNAL);
    return true;
}

static bool has_company(const struct host_board *board)
{
    TABLE_EACH (seat, board->shared->seats)
        if (seat != board->seat && seat->post)
            return true;
    return false;
}

/* A rank that joins posts first and then reads the state, so one of the two sees the other. */
bool gathering_end_if_alone(struct host_board *board)
{
    if (has_company(board))
        return false;
    board->shared->state = BOARD_ABANDONED;
    return !has_company(board);
}

void gathering_quit(struct host_board *board, const char *path)
{
    while (!host_board_leave(board) && board->shared->due_ns && host_board_take_pen(board)) {
        write_posts(board, path, PUBLISH_REPLACE);
        host_board_drop_pen(board);
    }
}

void gathering_expect_post(struct host_board *board, int64_t now_ns)
{
    make_due(board->shared, now_ns + GATHERING_NS);
}

int64_t gathering_due_ns(const struct host_board *board)
{
    int64_t due_ns = board->shared->due_ns;
    return due_ns ? due_ns : INT64_MAX;
}

bool gathering_take_due(struct host_board *board, int64_t now_ns)
{
    int64_t due_ns = board->shared->due_ns;
    return due_ns && due_ns <= now_ns &&
           atomic_compare_exchange_strong(&board->shared->due_ns, &due_ns, now_ns + RETRY_NS);
}

bool gathering_write_due(struct host_board *board, const char *path)
{
    if (!host_board_take_pen(board))
        return true;
    bool is_written = write_posts(board, path, PUBLISH_REPLACE_DURABLY);
    host_board_drop_pen(board);
    return is_written;
}
