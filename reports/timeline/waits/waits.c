#include "reports/timeline/waits/waits.h"

#include "base/terminal.h"
#include "reports/timeline/record_stream.h"
#include "reports/timeline/timeline.h"
#include "reports/timeline/waits/rank_reader.h"

/* About five seconds of reading. */
static const double MOST_BYTES_UNASKED = 30e6;

/* By how much a rank may be read ahead of the others. */
enum { LEAD_NS = 10 * NS_PER_MS };

const char *why_no_wait_states(const struct model *model, bool is_asked_for)
{
    const struct overview *overview = &model->overview;
    if (!overview->timeline.ranks)
        return "this run has no timeline to tell waiting from transfer; for that, run prun -t";
    if (!json_is_true(
            json_object_get(json_object_get(overview->first, "timeline"), "has_requests")))
        return "an earlier prun recorded this timeline, without the requests that tell waiting "
               "from transfer; for that, run this version's prun -t";
    if (!is_asked_for && (overview->timeline.bytes > MOST_BYTES_UNASKED ||
                          overview->ranks.count > MOST_RANKS_FOR_WAITS))
        return "the timelines are large, so only -O waits reads them to tell waiting from transfer";
    return NULL;
}

static int64_t on_axis(double seconds)
{
    return (int64_t)MIN(seconds * 1e9, 4 * (double)LATEST_NS);
}

static void read_in_order(const struct model *model, struct reading *reading,
                          struct rank_reader **readers)
{
    time_queue queue = {0};
    for (size_t i = 0; i < reading->ranks.count; i++)
        time_queue_add(&queue, 0, readers[i]);
    int64_t whole_ns = on_axis(MAX(model->overview.wall.max, 1e-3)), shown = 0;
    while (queue.count) {
        int64_t now_ns = time_queue_next_ns(&queue);
        splitter_advance(&reading->splitter, now_ns);
        struct rank_reader *reader = time_queue_take(&queue);
        int64_t reached_ns = rank_reader_advance(reader, now_ns + LEAD_NS);
        if (reached_ns >= 0)
            time_queue_add(&queue, reached_ns, reader);
        int64_t percent = MIN(now_ns / (whole_ns / 100), 100);
        if (percent > shown)
            progress_show("per cent of the timelines read", shown = percent, 100);
    }
    progress_clear();
    free(queue.items);
}

static struct wait_states *find_wait_states(const struct model *model)
{
    const struct overview *overview = &model->overview;
    size_t count = MIN(overview->ranks.count, MOST_RANKS_FOR_WAITS);
    struct wait_states *states = xcalloc(1, sizeof *states);
    struct alignment alignment = alignment_find(model, count);
    double clock_error = timeline_aligned_error(overview, &alignment);
    states->clock_accuracy = timeline_aligned_accuracy(overview, &alignment);
    struct time_window window = model->selection.window;
    struct reading reading = {model,
                              {overview->ranks.items, count, 0},
                              window.is_set ? on_axis(window.from) : 0,
                              window.is_set ? on_axis(window.to) : INT64_MAX,
                              .places = place_finder_new(model, states)};
    splitter_begin(&reading.splitter, states, clock_error < 0 ? -1 : on_axis(clock_error));
    AUTO_FREE struct rank_reader **readers = xcalloc(count + 1, sizeof *readers);
    for (uint32_t i = 0; i < count; i++) {
        ARRAY_ADD(states->ranks)->rank = overview->ranks.items[i];
        readers[i] = rank_reader_new(&reading, i, model->summaries.ranks.items[i].host,
                                     alignment.origin_ns - alignment.offsets_ns[i]);
    }
    read_in_order(model, &reading, readers);
    splitter_end(&reading.splitter);
    for (size_t i = 0; i < count; i++) {
        if (!rank_reader_was_whole(readers[i]))
            rank_set_append(&states->damaged_ranks, overview->ranks.items[i]);
        rank_reader_free(readers[i]);
    }
    map_free(&reading.places.numbers);
    alignment_free(&alignment);
    return states;
}

const struct wait_states *wait_states_of(const struct model *model)
{
    /* Keeping them changes nothing that the model says. */
    if (!model->wait_states)
        ((struct model *)model)->wait_states = find_wait_states(model);
    return model->wait_states;
}
