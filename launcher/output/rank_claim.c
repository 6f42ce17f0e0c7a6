#include "launcher/output/rank_claim.h"

#include "base/support.h"
#include "format/folder.h"
#include "launcher/output/gathering.h"

/* A smaller job's files burden no file system. A host gets further files only from ranks that
 * missed each other. */
enum { FEWEST_GATHERING_RANKS = 16, MOST_FILES_OF_A_HOST = 8 };

char *experiment_path_of(const struct experiment *experiment, const char *name)
{
    return name[0] == '/' ? xstrdup(name) : concat(experiment->home, "/", name, NULL);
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
enum claim rank_claim(struct experiment *experiment, const char *name, const char *folder,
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

bool rank_claim_by_joining(struct experiment *experiment, struct host_board *board,
                           const struct bytes *file)
{
    const char *name = board->shared->folder_name;
    if (board->shared->state != BOARD_SETTLED)
        return false;
    AUTO_FREE char *folder = experiment_path_of(experiment, name);
    if (board->shared->folder_had_rank_files && has_own_file(experiment->job, folder))
        return false;
    if (!host_board_sit(board, experiment->job->rank)) {
        experiment->used_name = errno == EEXIST ? name : NULL;
        return false;
    }
    if (!host_board_post(board, file) || board->shared->state != BOARD_SETTLED)
        return false;
    experiment->name = xstrdup(name);
    experiment->host_file = host_file_path(folder, board->shared->file_number);
    experiment->folder = xstrdup(folder);
    experiment->board = board;
    return true;
}

struct host_board *rank_claim_meet_host(const struct experiment *experiment)
{
    if (!may_gather(experiment->job))
        return NULL;
    AUTO_FREE char *place =
        experiment_path_of(experiment, experiment->asked ? experiment->asked : "");
    AUTO_FREE char *host = host_file_path(place, 0);
    return host_board_open(hash_text(hash_text(0, experiment->job->identity), host));
}
