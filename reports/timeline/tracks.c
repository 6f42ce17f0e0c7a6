#include "reports/timeline/tracks.h"

#include "reports/model/tree.h"

struct track *track_at(struct replay *replay, struct replayed_thread *thread, bool has_samples,
                       int64_t time_ns)
{
    struct track **track = &thread->tracks[has_samples];
    if (!*track) {
        *track = xcalloc(1, sizeof **track);
        **track = (struct track){.rank = replay->rank,
                                 .number = ++replay->track_count,
                                 .tid = thread->tid,
                                 .name = thread->name,
                                 .process = thread->process,
                                 .type = thread->type,
                                 .is_main = thread->is_main,
                                 .has_samples = has_samples};
        if (replay->sink->begin_track)
            replay->sink->begin_track(replay->sink, *track);
    }
    (*track)->time_ns = MAX((*track)->time_ns, time_ns);
    return *track;
}

static void push(struct replay *replay, struct track *track, struct timeline_frame frame)
{
    frame.begin_ns = track->time_ns;
    if (replay->sink->step)
        replay->sink->step(replay->sink, track, frame, true);
    *ARRAY_ADD(track->stack) = frame;
}

static void pop_to(struct replay *replay, struct track *track, size_t depth)
{
    while (track->stack.count > depth) {
        struct timeline_frame frame = track->stack.items[--track->stack.count];
        if (replay->sink->step)
            replay->sink->step(replay->sink, track, frame, false);
    }
}

/* Ends and begins frames until the track's stack equals replay->wanted, which lists the innermost
 * frame first. */
static void change_stack(struct replay *replay, struct track *track)
{
    size_t depth = 0, left = replay->wanted.count;
    for (; depth < track->stack.count && left; depth++, left--) {
        const struct timeline_frame *is = &track->stack.items[depth],
                                    *wanted = &replay->wanted.items[left - 1];
        if (is->function != wanted->function || is->region != wanted->region)
            break;
    }
    pop_to(replay, track, depth);
    while (left)
        push(replay, track, replay->wanted.items[--left]);
    replay->wanted.count = 0;
}

void track_set_region(struct replay *replay, struct replayed_thread *thread, uint32_t region)
{
    const struct region *nodes = replay->model->regions.nodes.items;
    struct track *track = track_at(replay, thread, false, thread->time_ns);
    track->has_counts = thread->has_counts;
    thread->has_counts = false;
    for (size_t event = 0; track->has_counts && event < replay->model->overview.events.count;
         event++) {
        track->events[event] = 0;
        for (int counter = 0; counter < MAX_COUNTERS; counter++)
            track->events[event] += replay->factors[counter][event] * thread->counts[counter];
    }
    for (; region; region = nodes[region].parent)
        *ARRAY_ADD(replay->wanted) = (struct timeline_frame){nodes[region].function, region, 0};
    change_stack(replay, track);
}

void track_begin_call(struct replay *replay, struct replayed_thread *thread, uint32_t function)
{
    struct track *track = track_at(replay, thread, false, thread->time_ns);
    /* Calls that are left by longjmp never end. */
    if (track->stack.count < 2 * (size_t)MAX_REGION_DEPTH)
        push(replay, track, (struct timeline_frame){.function = function});
}

void track_end_call(struct replay *replay, struct replayed_thread *thread, uint32_t function)
{
    struct track *track = track_at(replay, thread, false, thread->time_ns);
    for (size_t depth = track->stack.count; depth-- && !track->stack.items[depth].region;)
        if (track->stack.items[depth].function == function) {
            pop_to(replay, track, depth);
            break;
        }
    track->collective = (struct timeline_collective){0};
}

void track_add_sample(struct replay *replay, struct replayed_thread *thread, uint32_t context,
                      int64_t time_ns, int64_t length_ns)
{
    const struct model *model = replay->model;
    struct track *track = track_at(replay, thread, true, 0);
    int64_t begin_ns = time_ns - (length_ns ? length_ns : replay->sample_ns);
    /* Samples come at uneven intervals. Only a longer gap is time away from the CPU. */
    if (begin_ns - track->time_ns > replay->sample_ns || !track->stack.count) {
        pop_to(replay, track, 0);
        track->time_ns = MAX(track->time_ns, begin_ns);
    }
    size_t shown = 0;
    for (uint32_t at = context; at; at = model->contexts.items[at].parent) {
        *ARRAY_ADD(replay->wanted) =
            (struct timeline_frame){.function = model->contexts.items[at].function};
        shown = at == context || !context_is_start_code(model, at) ? replay->wanted.count : shown;
    }
    replay->wanted.count = shown;
    change_stack(replay, track);
    track->time_ns = MAX(track->time_ns, time_ns);
}

struct track *track_add_work(struct replay *replay, struct replayed_thread *stream,
                             struct timeline_frame work, int64_t end_ns)
{
    struct track *track = track_at(replay, stream, false, work.begin_ns);
    if (track->time_ns == work.begin_ns) {
        size_t depth = track->stack.count;
        push(replay, track, work);
        track->time_ns = end_ns;
        pop_to(replay, track, depth);
    } else if (replay->sink->span) {
        struct track at_end = *track;
        at_end.time_ns = end_ns;
        replay->sink->span(replay->sink, &at_end, work);
    }
    return track;
}

void tracks_end(struct replay *replay, int64_t end_ns)
{
    ARRAY_EACH (thread, replay->threads) {
        TABLE_EACH (entry, (*thread)->tracks) {
            struct track *track = *entry;
            if (!track)
                continue;
            if (track->is_main && !track->has_samples)
                track->time_ns = MAX(track->time_ns, end_ns);
            track->has_counts = false;
            pop_to(replay, track, 0);
            if (replay->sink->end_track)
                replay->sink->end_track(replay->sink, track);
            free(track->stack.items);
            free(track);
        }
        free(*thread);
    }
    replay->threads.count = 0;
}
