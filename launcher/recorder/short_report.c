#include "launcher/recorder/short_report.h"

#include "format/folder.h"
#include "format/host_file.h"
#include "format/profile.h"
#include "launcher/cli/installation.h"
#include "launcher/cli/messages.h"

enum { SECONDS_FOR_OTHER_RANKS = 5, LOOK_INTERVAL_US = 20000 };

static bool rank_has_ended(const char *folder, struct gathered_ranks *gathered, unsigned rank)
{
    AUTO_FREE char *path = folder_rank_path(folder, rank);
    if (access(path, F_OK) == 0)
        gathered_ranks_leave_out(gathered, rank);
    AUTO_BYTES struct bytes file = {0};
    struct profile profile = {0};
    bool ended = !error_discard(rank_file_read(folder, gathered, rank, &file)) &&
                 !error_discard(profile_decode(&file, &profile)) &&
                 json_is_true(json_object_get(profile.facts, "ended"));
    profile_free(&profile);
    return ended;
}

/* After a failure, the others may be waiting for us to end. */
static void await_other_ranks(const struct run *run, const char *folder)
{
    int64_t deadline = clock_ns(CLOCK_MONOTONIC) + SECONDS_FOR_OTHER_RANKS * NS_PER_SECOND;
    const rank_set *selected = &run->options.ranks;
    struct gathered_ranks gathered = gathered_ranks_find(folder);
    for (unsigned rank = 0;
         !run->child.status && rank < run->job.size && clock_ns(CLOCK_MONOTONIC) < deadline;)
        if ((selected->count && !rank_set_contains(selected, rank)) ||
            rank_has_ended(folder, &gathered, rank)) {
            rank++;
        } else {
            usleep(LOOK_INTERVAL_US);
            gathered_ranks_free(&gathered);
            gathered = gathered_ranks_find(folder);
        }
    gathered_ranks_free(&gathered);
}

void short_report_become(const struct run *run, char *folder)
{
    await_other_ranks(run, folder);
    AUTO_FREE char *beside = library_path("../../bin/prun-report");
    char *arguments[] = {access(beside, X_OK) == 0 ? beside : "prun-report", "--brief", folder,
                         NULL};
    dup2(STDERR_FILENO, STDOUT_FILENO);
    execvp(arguments[0], arguments);
    warn("cannot run prun-report: %s", strerror(errno));
}
