#include <math.h>

#include "base/text.h"
#include "reports/page/page_timeline.h"
#include "reports/timeline/timeline.h"

enum { MOST_RANKS = 16, MOST_TRACKS = 48, MOST_DEPTH = 8, STEPS = 4000 };

struct page_track {
    json_t *bars; /* begin, end, depth and name of each, one after the other */
    int64_t drawn_until[MOST_DEPTH];
};

struct collector {
    struct timeline_sink sink;
    const struct model *model;
    int64_t step_ns; /* shorter frames are not all kept */
    int64_t end_ns;
    json_t *tracks;
    json_t *usage;
    json_t *names;
    struct map name_numbers;
    ARRAY(struct page_track) open;
    bool omits_tracks;
};

static void begin_track(struct timeline_sink *sink, struct track *track)
{
    struct collector *collector = (struct collector *)sink;
    if (collector->open.count >= MOST_TRACKS && !track->is_main) {
        collector->omits_tracks = true;
        return;
    }
    AUTO_FREE char *title = track_title(track);
    json_t *bars = ARRAY_ADD(collector->open)->bars = json_array();
    track->own = collector->open.count;
    json_array_append_new(collector->tracks, json_pack("{si so so}", "rank", track->rank, "title",
                                                       text_to_json(title), "bars", bars));
}

static uint32_t name_number(struct collector *collector, struct timeline_frame frame)
{
    const struct model *model = collector->model;
    uint32_t *number = map_at(&collector->name_numbers, 0, frame.function);
    if (!*number) {
        json_array_append_new(
            collector->names,
            json_pack("{so so}", "name", text_to_json(timeline_frame_name(model, frame)), "group",
                      text_to_json(model->catalog.groups->names
                                       .items[model_function(model, frame.function)->group])));
        *number = json_array_size(collector->names);
    }
    return *number - 1;
}

/* Of the frames that are too short to see, only the first in each step of time is kept. */
static void step(struct timeline_sink *sink, const struct track *track, struct timeline_frame frame,
                 bool begins)
{
    struct collector *collector = (struct collector *)sink;
    size_t depth = track->stack.count;
    if (begins || !track->own || depth >= MOST_DEPTH)
        return;
    struct page_track *page = &collector->open.items[track->own - 1];
    if (track->time_ns - frame.begin_ns < collector->step_ns &&
        frame.begin_ns < page->drawn_until[depth])
        return;
    page->drawn_until[depth] = MAX(track->time_ns, frame.begin_ns + collector->step_ns);
    collector->end_ns = MAX(collector->end_ns, track->time_ns);
    const json_int_t numbers[] = {frame.begin_ns / 1000, track->time_ns / 1000, (json_int_t)depth,
                                  name_number(collector, frame)};
    TABLE_EACH (number, numbers)
        json_array_append_new(page->bars, json_integer(*number));
}

static void usage(struct timeline_sink *sink, unsigned rank, const struct timeline_usage *values)
{
    struct collector *collector = (struct collector *)sink;
    const json_t *last = json_array_get(collector->usage, json_array_size(collector->usage) - 1);
    if (rank == collector->model->overview.ranks.items[0] &&
        (!last || values->time_ns - 1000 * json_integer_value(json_array_get(last, 0)) >=
                      collector->step_ns))
        json_array_append_new(collector->usage,
                              json_pack("[I f f]", (json_int_t)values->time_ns / 1000,
                                        round(100 * values->busy_cores) / 100,
                                        values->resident_bytes));
}

json_t *page_timeline(struct model *model)
{
    struct collector collector = {
        .sink = {.begin_track = begin_track, .step = step, .usage = usage},
        .model = model,
        .step_ns = (int64_t)(MIN(MAX(model->overview.wall.max, 0), 1e8) * 1e9 / STEPS) + 1,
        .tracks = json_array(),
        .usage = json_array(),
        .names = json_array()};
    timeline_replay(model, &collector.sink, MOST_RANKS);
    map_free(&collector.name_numbers);
    free(collector.open.items);
    AUTO_FREE char *accuracy = timeline_accuracy(&model->overview);
    return json_pack("{so so so sI ss sb}", "tracks", collector.tracks, "usage", collector.usage,
                     "names", collector.names, "end", (json_int_t)collector.end_ns / 1000 + 1,
                     "accuracy", accuracy, "isPartial",
                     collector.omits_tracks || model->overview.ranks.count > MOST_RANKS);
}
