#include "reports/timeline/timeline.h"

#include "base/terminal.h"
#include "reports/merge/folding.h"
#include "reports/merge/load.h"
#include "reports/timeline/records.h"

static void warn_of_damage(const rank_set *ranks)
{
    enum { MOST_RANGES = 8 };
    AUTO_FREE char *list = rank_set_text(ranks, MOST_RANGES);
    progress_clear();
    fprintf(
        stderr,
        "prun-report: warning: the timeline is missing, cut short or damaged for these ranks: %s; "
        "if the experiment was copied, copy its .trace files again\n",
        list);
}

void timeline_replay(struct model *model, struct timeline_sink *sink, size_t most_ranks)
{
    struct replay replay = {.model = model, .sink = sink};
    size_t count = MIN(model->overview.ranks.count, most_ranks);
    struct alignment own = sink->alignment ? (struct alignment){0} : alignment_find(model, count);
    const struct alignment *alignment = sink->alignment ? sink->alignment : &own;
    rank_set damaged = {0};
    for (size_t i = 0; i < count; i++) {
        /* A timeline has whole stacks, so it brings back the paths that were folded. */
        if (model->has_small_paths && model_tree_is_full(model))
            fold_small_paths(model);
        replay.rank = model->overview.ranks.items[i];
        struct profile profile = {0};
        if (load_rank_file(model, replay.rank, &profile))
            profile_free(&profile);
        replay.origin_ns = alignment->origin_ns - alignment->offsets_ns[i];
        if (sink->begin_rank)
            sink->begin_rank(sink, replay.rank);
        if (!replay_rank(&replay, &profile))
            rank_set_append(&damaged, replay.rank);
        profile_free(&profile);
        progress_show("timelines read", i + 1, count);
    }
    if (damaged.count && !sink->is_quiet)
        warn_of_damage(&damaged);
    free(damaged.items);
    alignment_free(&own);
    free(replay.threads.items);
    free(replay.wanted.items);
}

char *track_title(const struct track *track)
{
    const char *kind = track->has_samples            ? "samples"
                       : track->type == TRACK_STREAM ? "kernels and copies"
                                                     : "regions and calls";
    const char *type = track->type == TRACK_THREAD   ? "thread"
                       : track->type == TRACK_STREAM ? "stream"
                                                     : "track";
    if (track->is_main)
        return formatted("main thread: %s", kind);
    if (!track->process && !track->name)
        return formatted("%s %u: %s", type, track->tid, kind);
    return formatted("%s%s%s (%s %u): %s", track->process ? track->process : "",
                     track->process && track->name ? " " : "", track->name ? track->name : "", type,
                     track->tid, kind);
}

double timeline_clock_error(const struct overview *overview)
{
    return overview->hosts.words.count == 1       ? 1e-6
           : overview->timeline.has_unknown_clock ? -1
                                                  : 2 * overview->timeline.clock_error;
}

const char *timeline_loss(const struct overview *overview)
{
    if (!overview->timeline.is_thinned)
        return "";
    /* In every version of the format, only the warnings tell the cause. */
    ARRAY_EACH (warning, overview->warnings)
        if (strstr(warning->text, "--trace-limit"))
            return ", thinned at its limit";
    return ", stopped early";
}

static char *agreement(double error)
{
    if (error < 0)
        return xstrdup(
            "some host's clock was not synchronised, so the hosts' times may differ by any amount");
    return formatted("the ranks' times agree to %.3g ms", 1e3 * error);
}

char *timeline_accuracy(const struct overview *overview)
{
    const json_t *facts = json_object_get(overview->first, "timeline");
    double error = timeline_clock_error(overview);
    if (error < 0 && json_is_true(json_object_get(facts, "has_barriers")))
        return xstrdup(
            "some host's clock was not synchronised, so collectives align the hosts' times");
    return agreement(error);
}

double timeline_aligned_error(const struct overview *overview, const struct alignment *alignment)
{
    double stated = timeline_clock_error(overview), measured = (double)alignment->error_ns / 1e9;
    if (alignment->largest_offset_ns)
        return measured;
    return stated < 0 || measured < 0 ? MAX(stated, measured) : MIN(stated, measured);
}

char *timeline_aligned_accuracy(const struct overview *overview, const struct alignment *alignment)
{
    double measured = timeline_aligned_error(overview, alignment);
    if (!alignment->largest_offset_ns)
        return agreement(measured);
    AUTO_FREE char *rest =
        measured < 0 ? xstrdup("some hosts share no collective, and may still differ by any amount")
                     : agreement(measured);
    return formatted("collectives moved the hosts' times by up to %.6f s; %s",
                     (double)alignment->largest_offset_ns / 1e9, rest);
}
