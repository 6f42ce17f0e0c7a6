#include "reports/timeline/timeline.h"

#include "base/terminal.h"
#include "format/folder.h"
#include "reports/merge/folding.h"
#include "reports/merge/load.h"
#include "reports/timeline/tracks.h"

void timeline_replay(struct model *model, struct timeline_sink *sink, size_t most_ranks)
{
    struct replay replay = {.model = model, .sink = sink};
    size_t count = MIN(model->overview.ranks.count, most_ranks);
    for (size_t i = 0; i < count; i++) {
        /* A timeline has whole stacks, so it brings back the paths that were folded. */
        if (model->has_small_paths && model_tree_is_full(model))
            fold_small_paths(model);
        replay.rank = model->overview.ranks.items[i];
        struct profile profile = {0};
        if (load_rank_file(model->folder, replay.rank, &profile))
            profile_free(&profile);
        AUTO_FREE char *path = folder_trace_path(model->folder, replay.rank);
        int fd = profile.facts ? file_open_regular(path) : -1;
        AUTO_FCLOSE FILE *blocks = fd < 0 ? NULL : fdopen(fd, "r");
        if (sink->begin_rank)
            sink->begin_rank(sink, replay.rank);
        replay_rank(&replay, &profile, blocks);
        profile_free(&profile);
        progress_show("timelines read", i + 1, count);
    }
    free(replay.threads.items);
    free(replay.wanted.items);
}

char *track_title(const struct track *track)
{
    const char *kind = track->has_samples ? "samples" : "regions and calls";
    return track->is_main ? formatted("main thread: %s", kind)
                          : formatted("thread %u: %s", track->tid, kind);
}

double timeline_clock_error(const struct overview *overview)
{
    return overview->hosts.words.count == 1       ? 1e-6
           : overview->timeline.has_unknown_clock ? -1
                                                  : 2 * overview->timeline.clock_error;
}

char *timeline_accuracy(const struct overview *overview)
{
    double error = timeline_clock_error(overview);
    if (error < 0)
        return xstrdup(
            "some host's clock was not synchronised, so the hosts' times may differ by any amount");
    return formatted("the ranks' times agree to %.3g ms", 1e3 * error);
}
