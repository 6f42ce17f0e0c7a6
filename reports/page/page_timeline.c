/* The longest bars are kept one by one. The others only add to their group's share of a bin of
 * time, so that shares stay true however many are left out. */
#include "reports/page/page_timeline.h"

#include <math.h>

#include "base/text.h"
#include "reports/timeline/timeline.h"

enum { MOST_RANKS = 16, MOST_TRACKS = 64, MOST_BARS = 100000 };
/* Ranges that need not nest have the rows behind those of calls. */
enum { DEEPEST_CALL = 32, DEEPEST_SAMPLE = 12, RANGE_ROWS = 8, ROWS = DEEPEST_CALL + RANGE_ROWS };
enum { MOST_BINS = 1024, MOST_BINS_IN_ALL = 100000, WHOLE_BIN = 10000 };

struct bar {
    int64_t begin_ns;
    int64_t length_ns;
    uint32_t row; /* ROWS for each track */
    uint32_t name;
};

/* Of one group in one row. */
struct omitted {
    uint32_t row;
    unsigned group;
    double bars;
    double *busy_ns; /* MOST_BINS of them */
};

struct page_track {
    json_t *rows;
    int64_t range_ends_ns[RANGE_ROWS];
};

struct collector {
    struct timeline_sink sink;
    const struct model *model;
    int64_t from_ns;
    int64_t to_ns;
    json_t *tracks;
    json_t *usage;
    json_t *names;
    ARRAY(unsigned) name_groups;
    struct map name_numbers;
    ARRAY(struct page_track) open;
    ARRAY(struct bar) bars;
    int64_t longest_omitted_ns; /* below 0 until one is */
    ARRAY(struct omitted) omitted;
    struct map omitted_numbers;
    json_int_t too_deep;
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
    json_t *rows = ARRAY_ADD(collector->open)->rows = json_array();
    track->own = collector->open.count;
    json_array_append_new(collector->tracks, json_pack("{si so sb so}", "rank", track->rank,
                                                       "title", text_to_json(title), "isSampled",
                                                       track->has_samples, "rows", rows));
}

static json_t *group_json(const struct model *model, unsigned group)
{
    return text_to_json(model->catalog.groups->names.items[group]);
}

static uint32_t name_number(struct collector *collector, struct timeline_frame frame)
{
    const struct model *model = collector->model;
    uint32_t *number = map_at(&collector->name_numbers, 0, frame.function);
    if (!*number) {
        unsigned group = model_function(model, frame.function)->group;
        *ARRAY_ADD(collector->name_groups) = group;
        json_array_append_new(collector->names,
                              json_pack("{so so}", "name",
                                        text_to_json(timeline_frame_name(model, frame)), "group",
                                        group_json(model, group)));
        *number = json_array_size(collector->names);
    }
    return *number - 1;
}

static double bin_ns(const struct collector *collector)
{
    return (double)(collector->to_ns - collector->from_ns) / MOST_BINS;
}

static void omit(struct collector *collector, const struct bar *bar)
{
    unsigned group = collector->name_groups.items[bar->name];
    uint32_t *number = map_at(&collector->omitted_numbers, bar->row, group);
    struct omitted *omitted = ARRAY_NUMBERED(collector->omitted, number, bar->row, group,
                                             .busy_ns = xcalloc(MOST_BINS, sizeof(double)));
    double width = bin_ns(collector), begin = (double)(bar->begin_ns - collector->from_ns);
    double end = begin + (double)bar->length_ns;
    omitted->bars++;
    for (int bin = (int)MIN(MAX(begin / width, 0), MOST_BINS); bin < MOST_BINS && bin * width < end;
         bin++)
        omitted->busy_ns[bin] += MIN(end, (bin + 1) * width) - MAX(begin, bin * width);
}

static int compare_lengths(const void *left, const void *right)
{
    return COMPARE(((const struct bar *)right)->length_ns, ((const struct bar *)left)->length_ns);
}

static void keep_longest(struct collector *collector)
{
    if (collector->bars.count <= MOST_BARS)
        return;
    ARRAY_SORT(collector->bars, compare_lengths);
    collector->longest_omitted_ns = collector->bars.items[MOST_BARS].length_ns;
    while (collector->bars.count > MOST_BARS)
        omit(collector, &collector->bars.items[--collector->bars.count]);
}

static bool is_shown(const struct collector *collector, const struct track *track,
                     struct timeline_frame frame)
{
    return track->own &&
           (!collector->model->selection.window.is_set ||
            (track->time_ns >= collector->from_ns && frame.begin_ns <= collector->to_ns));
}

static void add_bar(struct collector *collector, const struct track *track,
                    struct timeline_frame frame, size_t row)
{
    struct bar bar = {frame.begin_ns, track->time_ns - frame.begin_ns,
                      (track->own - 1) * ROWS + row, name_number(collector, frame)};
    if (bar.length_ns <= collector->longest_omitted_ns)
        omit(collector, &bar);
    else
        *ARRAY_ADD(collector->bars) = bar;
    if (collector->bars.count == (size_t)2 * MOST_BARS)
        keep_longest(collector);
}

static void step(struct timeline_sink *sink, const struct track *track, struct timeline_frame frame,
                 bool begins)
{
    struct collector *collector = (struct collector *)sink;
    if (begins || !is_shown(collector, track, frame))
        return;
    if (track->stack.count < (track->has_samples ? DEEPEST_SAMPLE : DEEPEST_CALL))
        add_bar(collector, track, frame, track->stack.count);
    else
        collector->too_deep += !track->has_samples;
}

static void span(struct timeline_sink *sink, const struct track *track, struct timeline_frame frame)
{
    struct collector *collector = (struct collector *)sink;
    if (!is_shown(collector, track, frame))
        return;
    int64_t *ends_ns = collector->open.items[track->own - 1].range_ends_ns;
    for (size_t row = 0; row < RANGE_ROWS; row++)
        if (ends_ns[row] <= frame.begin_ns) {
            ends_ns[row] = track->time_ns;
            add_bar(collector, track, frame, DEEPEST_CALL + row);
            return;
        }
    collector->too_deep++;
}

static void usage(struct timeline_sink *sink, unsigned rank, const struct timeline_usage *values)
{
    struct collector *collector = (struct collector *)sink;
    const json_t *last = json_array_get(collector->usage, json_array_size(collector->usage) - 1);
    double since_last = (double)(values->time_ns - json_integer_value(json_array_get(last, 0)));
    if (rank == collector->model->overview.ranks.items[0] &&
        values->time_ns >= collector->from_ns && json_array_size(collector->usage) <= MOST_BINS &&
        (!last || since_last >= bin_ns(collector)))
        json_array_append_new(collector->usage, json_pack("[I f f]", (json_int_t)values->time_ns,
                                                          round(100 * values->busy_cores) / 100,
                                                          values->resident_bytes));
}

/* Makes it, and the track's rows before it, if need be. */
static json_t *list_in_row(struct collector *collector, uint32_t row, const char *key)
{
    json_t *rows = collector->open.items[row / ROWS].rows;
    while (json_array_size(rows) <= row % ROWS)
        json_array_append_new(rows, json_pack("{s[] s[]}", "bars", "omitted"));
    return json_object_get(json_array_get(rows, row % ROWS), key);
}

static int compare_places(const void *left, const void *right)
{
    const struct bar *a = left, *b = right;
    return a->row != b->row             ? COMPARE(a->row, b->row)
           : a->begin_ns != b->begin_ns ? COMPARE(a->begin_ns, b->begin_ns)
                                        : COMPARE(a->length_ns, b->length_ns);
}

static void put_bars(struct collector *collector)
{
    ARRAY_SORT(collector->bars, compare_places);
    ARRAY_EACH (bar, collector->bars) {
        bool is_first = bar == collector->bars.items || bar[-1].row != bar->row;
        const json_int_t numbers[] = {bar->begin_ns -
                                          (is_first ? 0 : bar[-1].begin_ns + bar[-1].length_ns),
                                      bar->length_ns, bar->name};
        TABLE_EACH (number, numbers)
            json_array_append_new(list_in_row(collector, bar->row, "bars"), json_integer(*number));
    }
}

static void put_omitted(struct collector *collector)
{
    size_t joined = 1;
    while (joined < MOST_BINS && collector->omitted.count * MOST_BINS / joined > MOST_BINS_IN_ALL)
        joined *= 2;
    ARRAY_EACH (omitted, collector->omitted) {
        json_t *shares = json_array();
        double owed = 0;
        for (size_t bin = 0; bin < MOST_BINS; bin++) {
            owed += WHOLE_BIN * omitted->busy_ns[bin] / (bin_ns(collector) * (double)joined);
            if ((bin + 1) % joined)
                continue;
            /* What rounding takes from one bin goes to the next. */
            json_array_append_new(shares, json_integer(llround(owed)));
            owed -= round(owed);
        }
        json_array_append_new(list_in_row(collector, omitted->row, "omitted"),
                              json_pack("{so sI so}", "group",
                                        group_json(collector->model, omitted->group), "bars",
                                        (json_int_t)omitted->bars, "shares", shares));
        free(omitted->busy_ns);
    }
}

static int64_t nanoseconds(double seconds)
{
    return (int64_t)(MIN(MAX(seconds, 0), 1e8) * 1e9);
}

json_t *page_timeline(struct model *model)
{
    const struct time_window *window = &model->selection.window;
    struct collector collector = {
        .sink = {.begin_track = begin_track, .step = step, .span = span, .usage = usage},
        .model = model,
        .from_ns = nanoseconds(window->is_set ? window->from : 0),
        .to_ns = 1 + nanoseconds(window->is_set ? window->to
                                                : model->overview.end - model->overview.start),
        .longest_omitted_ns = -1,
        .tracks = json_array(),
        .usage = json_array(),
        .names = json_array()};
    timeline_replay(model, &collector.sink, MOST_RANKS);
    keep_longest(&collector);
    put_bars(&collector);
    put_omitted(&collector);
    free(collector.name_groups.items);
    map_free(&collector.name_numbers);
    free(collector.open.items);
    free(collector.bars.items);
    free(collector.omitted.items);
    map_free(&collector.omitted_numbers);
    AUTO_FREE char *accuracy = timeline_accuracy(&model->overview);
    return json_pack(
        "{so so so sI sI sI sI si ss sb}", "tracks", collector.tracks, "usage", collector.usage,
        "names", collector.names, "from", (json_int_t)collector.from_ns, "to",
        (json_int_t)collector.to_ns, "longestOmitted", (json_int_t)collector.longest_omitted_ns,
        "tooDeep", collector.too_deep, "sampleDepth", DEEPEST_SAMPLE, "accuracy", accuracy,
        "isPartial", collector.omits_tracks || model->overview.ranks.count > MOST_RANKS);
}
