#include "launcher/output/experiment.h"

#include <glob.h>
#include <limits.h>

#include "base/support.h"
#include "format/folder.h"
#include "launcher/cli/messages.h"

enum { MOST_ATTEMPTS = 10000, LONGEST_PROGRAM_NAME = 128 };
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

static enum claim claim(struct experiment *experiment, const char *name, const struct bytes *file)
{
    AUTO_FREE char *folder = absolute(experiment, name);
    enum claim outcome = claim_folder(folder, experiment->job->identity);
    if (outcome != CLAIMED)
        return outcome;
    /* Our rank is there already if one task runs prun twice. */
    if (!publish_rank(experiment->job, folder, file))
        return errno == EEXIST ? TAKEN : FAILED;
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

static bool claim_first_free(struct experiment *experiment, const struct bytes *file)
{
    AUTO_FREE char *first =
        experiment->asked ? xstrdup(experiment->asked) : agree_on_name(experiment);
    for (size_t length = strlen(first); length > 1 && first[length - 1] == '/';)
        first[--length] = '\0';
    AUTO_FREE char *second = experiment->asked ? concat(first, "+", experiment->job->id, NULL)
                                               : xstrdup(experiment->usual);
    enum claim outcome = claim(experiment, first, file);
    for (int attempt = 1; outcome == TAKEN && attempt < MOST_ATTEMPTS; attempt++) {
        AUTO_FREE char *name = attempt == 1 ? xstrdup(second) : formatted("%s.%d", second, attempt);
        outcome = claim(experiment, name, file);
        if (outcome == CLAIMED && experiment->asked)
            say("%s is in use, so this run goes to %s", first, name);
    }
    return outcome == CLAIMED;
}

bool experiment_write(struct experiment *experiment, const struct bytes *rank_file, bool durably)
{
    static bool has_warned;
    AUTO_FREE char *path =
        experiment->folder ? folder_rank_path(experiment->folder, experiment->job->rank) : NULL;
    if (path ? file_publish(path, rank_file, durably ? PUBLISH_REPLACE_DURABLY : PUBLISH_REPLACE)
             : claim_first_free(experiment, rank_file))
        return true;
    if (!has_warned)
        warn_unrecorded("cannot write the profile of rank %u to %s: %s; choose another place "
                        "with -o",
                        experiment->job->rank,
                        experiment->name    ? experiment->name
                        : experiment->asked ? experiment->asked
                                            : experiment->usual,
                        strerror(errno));
    has_warned = true;
    return false;
}

void experiment_leave(const struct experiment *experiment)
{
    if (experiment->signpost)
        unlink(experiment->signpost);
}
