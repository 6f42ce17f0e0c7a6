#include "launcher/output/folder_claim.h"

#include <glob.h>

#include "base/support.h"
#include "format/folder.h"
#include "launcher/cli/messages.h"
#include "launcher/output/gathering.h"
#include "launcher/output/rank_claim.h"

enum { MOST_ATTEMPTS = 10000 };

static enum claim claim_for_launch(const char *folder, const char *identity)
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

static enum claim claim(struct experiment *experiment, const char *name, const struct bytes *file)
{
    AUTO_FREE char *folder = experiment_path_of(experiment, name);
    enum claim outcome = claim_for_launch(folder, experiment->job->identity);
    if (outcome == CLAIMED)
        outcome = rank_claim(experiment, name, folder, file);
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
    if (!rank_claim_by_joining(experiment, board, file))
        return false;
    AUTO_FREE char *asked =
        without_last_slashes(xstrdup(experiment->asked ? experiment->asked : experiment->name));
    if (strcmp(asked, experiment->name) != 0)
        say_where_run_goes(asked, experiment->name);
    return true;
}

bool folder_claim(struct experiment *experiment, const struct bytes *file)
{
    struct host_board *board =
        experiment->has_sought_host ? NULL : rank_claim_meet_host(experiment);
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
