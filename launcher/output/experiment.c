#include "launcher/output/experiment.h"

#include "base/support.h"
#include "format/folder.h"
#include "launcher/cli/messages.h"
#include "launcher/output/folder_claim.h"
#include "launcher/output/gathering.h"

enum { LONGEST_PROGRAM_NAME = 128 };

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
    bool is_new = !experiment->folder, is_written = !is_new || folder_claim(experiment, rank_file);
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
