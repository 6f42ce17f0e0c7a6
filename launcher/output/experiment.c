#include "launcher/output/experiment.h"

#include <glob.h>
#include <limits.h>

#include "base/support.h"
#include "format/folder.h"
#include "launcher/cli/messages.h"
#include "launcher/output/gathering.h"

enum { MOST_ATTEMPTS = 10000, LONGEST_PROGRAM_NAME = 128 };
/* A smaller job's files burden no file system. A host gets further files only from ranks that
 * missed each other. */
enum { FEWEST_GATHERING_RANKS = 16, MOST_FILES_OF_A_HOST = 8 };
enum claim { CLAIMED, TAKEN, FAILED };

struct experiment experiment_plan(struct job *job, const char *asked, const char *program)
{
    char *home = getcwd(NULL, 0);
    return (struct experiment){
        .job = job,
        .asked = asked,
        .usual = formatted("%.*s+%s", LONGEST_PROGRAM_NAME, file_name(program), job->id),
        .home = home ? home : xstrdup("."),
    };
}

static char *absolute(const struct experiment *experiment, const char *name)
{
    return name[0] == '/' ? xstrdup(name) : concat(experiment->home, "/", name, NULL);
}

static enum claim claim_folder(const char *folder, const char *identity)
{
    AUTO_FREE char *path = concat(folder, "/" FOLDER_RUN_FILE, NULL);
    AUTO_FREE char *line = concat(identity, "\n", NULL);
    struct bytes ours = {(unsigned char *)line, strlen(line), 0};
    AUTO_BYTES struct bytes found = {0};
    if (!file_read(path, &found)) {
        if (errno == ENOTDIR)
            return TAKEN;
        if (file_publish(path, &ours, PUBLISH_NEW))
            return CLAIMED;
        if (errno != EEXIST || !file_read(path, &found))
            return FAILED;
    }
    return found.size == ours.size && memcmp(found.data, line, ours.size) == 0 ? CLAIMED : TAKEN;
}

static bool publish_rank(struct job *job, const char *folder, const struct bytes *file)
{
    for (;; job->rank++) {
        AUTO_FREE char *path = folder_rank_path(folder, job->rank);
        if (job->takes_free_rank && access(path, F_OK) == 0)
            continue;
        if (file_publish(path, file, PUBLISH_NEW))
            return true;
        if (errno != EEXIST || !job->takes_free_rank)
            return false;
    }
}

static bool may_gather(const struct job *job)
{
    return !job->takes_free_rank && MAX(job->size, job->rank + 1) >= FEWEST_GATHERING_RANKS;
}

static char *host_file_path(const char *folder, unsigned number)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    return folder_host_path(folder, file_name(host), number);
}

/* Returns how many files this host has there. */
static unsigned list_earlier_ranks(const char *folder, host_index *earlier)
{
    for (unsigned count = 0;; count++) {
        AUTO_FREE char *path = host_file_path(folder, count);
        if (count == MOST_FILES_OF_A_HOST || !host_file_list(path, earlier))
            return count;
    }
}

static bool has_own_file(const struct job *job, const char *folder)
{
    AUTO_FREE char *path = folder_rank_path(folder, job->rank);
    return access(path, F_OK) == 0;
}

static bool settle_host(struct experiment *experiment, const char *name, const char *folder,
                        unsigned file_number, const struct bytes *file)
{
    struct host_board *board = experiment->unsettled;
    AUTO_FREE char *ranks = concat(folder, "/" FOLDER_RANKS, NULL);
    AUTO_FREE char *path = host_file_path(folder, file_number);
    board->shared->folder_had_rank_files = access(ranks, F_OK) == 0;
    if (file_number == MOST_FILES_OF_A_HOST || strlen(name) >= PATH_MAX ||
        (board->shared->folder_had_rank_files && has_own_file(experiment->job, folder)) ||
        !host_board_sit(board, experiment->job->rank) || !host_board_post(board, file) ||
        !gathering_settle(board, path))
        return false;
    stpcpy(board->shared->folder_name, name);
    board->shared->file_number = file_number;
    experiment->host_file = xstrdup(path);
    experiment->board = board;
    return true;
}

/* Our rank is there already if one task runs prun twice. Such a later run never speaks for the
 * host, where a slower rank may only be starting its first. */
static enum claim claim_rank(struct experiment *experiment, const char *name, const char *folder,
                             const struct bytes *file)
{
    host_index earlier = {0};
    unsigned files = may_gather(experiment->job) ? list_earlier_ranks(folder, &earlier) : 0;
    bool is_there = experiment->used_name && strcmp(experiment->used_name, name) == 0;
    ARRAY_EACH (entry, earlier) {
        is_there |= entry->rank == experiment->job->rank;
        if (experiment->unsettled)
            host_board_add_seat(experiment->unsettled, entry->rank);
    }
    free(earlier.items);
    bool is_settled =
        !is_there && experiment->unsettled && settle_host(experiment, name, folder, files, file);
    experiment->unsettled = NULL;
    if (is_settled || (!is_there && publish_rank(experiment->job, folder, file)))
        return CLAIMED;
    return is_there || errno == EEXIST ? TAKEN : FAILED;
}

static enum claim claim(struct experiment *experiment, const char *name, const struct bytes *file)
{
    AUTO_FREE char *folder = absolute(experiment, name);
    enum claim outcome = claim_folder(folder, experiment->job->identity);
    if (outcome == CLAIMED)
        outcome = claim_rank(experiment, name, folder, file);
    if (outcome != CLAIMED)
        return outcome;
    if (experiment->job->takes_free_rank)
        messages_set_speaker(experiment->job->rank == 0);
    experiment->name = xstrdup(name);
    experiment->folder = xstrdup(folder);
    return CLAIMED;
}

/* Ranks that run different programs would name different folders. So the first one leaves a link
 * with its choice. If that rank has ended and removed the link, the others find its folder by the
 * job's id. */
static char *agree_on_name(struct experiment *experiment)
{
    AUTO_FREE char *signpost = concat(experiment->home, "/.prun+", experiment->job->id, NULL);
    char target[NAME_MAX + 1] = "";
    if (experiment->job->size == 1 || readlink(signpost, target, NAME_MAX) > 0)
        return xstrdup(*target ? file_name(target) : experiment->usual);
    AUTO_FREE char *pattern = concat("*+", experiment->job->id, "/" FOLDER_RUN_FILE, NULL);
    glob_t earlier;
    bool found = glob(pattern, 0, NULL, &earlier) == 0;
    char *name = found ? xstrndup(earlier.gl_pathv[0], strcspn(earlier.gl_pathv[0], "/"))
                       : xstrdup(experiment->usual);
    globfree(&earlier);
    if (symlink(name, signpost) == 0)
        experiment->signpost = xstrdup(signpost);
    else if (readlink(signpost, target, NAME_MAX) > 0)
        return reconcat(name, file_name(target), NULL);
    return name;
}

static char *without_last_slashes(char *name)
{
    for (size_t length = strlen(name); length > 1 && name[length - 1] == '/';)
        name[--length] = '\0';
    return name;
}

static void say_where_run_goes(const char *asked, const char *name)
{
    say("%s is in use, so this run goes to %s", asked, name);
}

static bool claim_first_free(struct experiment *experiment, const struct bytes *file)
{
    AUTO_FREE char *first = without_last_slashes(experiment->asked ? xstrdup(experiment->asked)
                                                                   : agree_on_name(experiment));
    AUTO_FREE char *second = experiment->asked ? concat(first, "+", experiment->job->id, NULL)
                                               : xstrdup(experiment->usual);
    enum claim outcome = claim(experiment, first, file);
    for (int attempt = 1; outcome == TAKEN && attempt < MOST_ATTEMPTS; attempt++) {
        AUTO_FREE char *name = attempt == 1 ? xstrdup(second) : formatted("%s.%d", second, attempt);
        outcome = claim(experiment, name, file);
        if (outcome == CLAIMED && experiment->asked)
            say_where_run_goes(first, name);
    }
    return outcome == CLAIMED;
}

static bool join_host(struct experiment *experiment, struct host_board *board,
                      const struct bytes *file)
{
    const char *name = board->shared->folder_name;
    if (board->shared->state != BOARD_SETTLED)
        return false;
    AUTO_FREE char *folder = absolute(experiment, name);
    if (board->shared->folder_had_rank_files && has_own_file(experiment->job, folder))
        return false;
    if (!host_board_sit(board, experiment->job->rank)) {
        experiment->used_name = errno == EEXIST ? name : NULL;
        return false;
    }
    if (!host_board_post(board, file) || board->shared->state != BOARD_SETTLED)
        return false;
    AUTO_FREE char *asked =
        without_last_slashes(xstrdup(experiment->asked ? experiment->asked : name));
    if (strcmp(asked, name) != 0)
        say_where_run_goes(asked, name);
    experiment->name = xstrdup(name);
    experiment->host_file = host_file_path(folder, board->shared->file_number);
    experiment->folder = xstrdup(folder);
    experiment->board = board;
    return true;
}

static struct host_board *open_board(const struct experiment *experiment)
{
    AUTO_FREE char *place = absolute(experiment, experiment->asked ? experiment->asked : "");
    AUTO_FREE char *host = host_file_path(place, 0);
    return host_board_open(hash_text(hash_text(0, experiment->job->identity), host));
}

static bool find_folder(struct experiment *experiment, const struct bytes *file)
{
    struct host_board *board =
        may_gather(experiment->job) && !experiment->has_sought_host ? open_board(experiment) : NULL;
    experiment->has_sought_host = true;
    bool must_settle = board && gathering_must_settle(board);
    experiment->unsettled = must_settle ? board : NULL;
    bool is_found =
        (board && join_host(experiment, board, file)) || claim_first_free(experiment, file);
    int cause = errno;
    experiment->unsettled = NULL;
    if (must_settle) {
        board->shared->state = experiment->board ? BOARD_SETTLED : BOARD_ABANDONED;
        host_board_drop_pen(board);
    }
    if (board && !experiment->board)
        host_board_leave(board);
    errno = cause;
    return is_found;
}

static bool save_alone(struct experiment *experiment, const struct bytes *rank_file,
                       enum save_kind kind)
{
    AUTO_FREE char *path = folder_rank_path(experiment->folder, experiment->job->rank);
    experiment->board = NULL;
    return file_publish(path, rank_file,
                        kind == SAVE_PERIODIC ? PUBLISH_REPLACE_DURABLY : PUBLISH_REPLACE);
}

static bool save_again(struct experiment *experiment, const struct bytes *rank_file,
                       enum save_kind kind)
{
    struct host_board *board = experiment->board;
    if (!board)
        return save_alone(experiment, rank_file, kind);
    if (kind >= SAVE_LAST && gathering_end_if_alone(board)) {
        bool is_written = save_alone(experiment, rank_file, kind);
        if (is_written)
            unlink(experiment->host_file);
        return is_written;
    }
    bool is_gathered = gathering_save(board, experiment->host_file, rank_file, kind);
    if (!is_gathered || kind >= SAVE_LAST)
        gathering_quit(board, experiment->host_file);
    return is_gathered || save_alone(experiment, rank_file, kind);
}

static void warn_of_failure(const struct experiment *experiment)
{
    static bool has_warned;
    if (!has_warned)
        warn_unrecorded("cannot write the profile of rank %u to %s: %s; choose another place "
                        "with -o",
                        experiment->job->rank,
                        experiment->name    ? experiment->name
                        : experiment->asked ? experiment->asked
                                            : experiment->usual,
                        strerror(errno));
    has_warned = true;
}

bool experiment_write(struct experiment *experiment, const struct bytes *rank_file,
                      enum save_kind kind)
{
    bool is_new = !experiment->folder, is_written = !is_new || find_folder(experiment, rank_file);
    /* On a slow disk, a later save can take the first one's place. Posting it is not enough. */
    if (is_written && (!is_new || (experiment->board && kind != SAVE_FIRST)))
        is_written = save_again(experiment, rank_file, kind);
    if (!is_written)
        warn_of_failure(experiment);
    return is_written;
}

void experiment_write_due(struct experiment *experiment)
{
    if (experiment->board && !gathering_write_due(experiment->board, experiment->host_file))
        warn_of_failure(experiment);
}

bool experiment_is_to_store(const struct experiment *experiment, const char *path)
{
    return !experiment->board || host_board_claim(experiment->board, path);
}

void experiment_leave(const struct experiment *experiment)
{
    if (experiment->signpost)
        unlink(experiment->signpost);
}
