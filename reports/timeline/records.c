/* Decodes a rank's timeline. docs/format.md has the records. A block that is cut short or makes no
 * sense ends it. */
#include <math.h>

#include "reports/model/contexts.h"
#include "reports/timeline/tracks.h"

enum {
    LARGEST_BLOCK = 16 << 20,
    NS_PER_US = 1000,
    LONGEST_TICK_NS = 4 * NS_PER_MS,
    MOST_CALL_NAMES = 1 << 16
};

/* Three years, so that no sum of times overflows. */
#define LATEST_NS (INT64_C(100000000) * NS_PER_SECOND)

struct defined_node {
    uint32_t stack;
    uint32_t depth;
};

struct decoder {
    struct replay *replay;
    const struct profile *profile;
    const uint32_t *modules;
    const uint32_t *regions;
    struct reader in;
    int64_t start_ns; /* the rank's */
    int64_t period_ns;
    int64_t usage_ns;
    bool is_whole;
    uint32_t main_id;
    struct replayed_thread *thread;
    struct map thread_numbers;
    struct map call_functions;
    ARRAY(struct defined_node) nodes;
};

static int64_t bounded(uint64_t amount, int64_t unit)
{
    return (int64_t)MIN(amount, (uint64_t)(LATEST_NS / unit)) * unit;
}

static struct replayed_thread *thread_of(struct decoder *decoder, uint32_t id)
{
    struct replay *replay = decoder->replay;
    uint32_t *number = map_at(&decoder->thread_numbers, 0, id);
    if (!*number) {
        struct replayed_thread *thread = *ARRAY_ADD(replay->threads) = xcalloc(1, sizeof *thread);
        *thread = (struct replayed_thread){.id = id, .is_main = id == decoder->main_id};
        *number = replay->threads.count;
    }
    return replay->threads.items[*number - 1];
}

static void read_thread(struct decoder *decoder, uint64_t value)
{
    struct replayed_thread *thread = decoder->thread = thread_of(decoder, value >> 1);
    if (!(value & 1))
        return;
    read_number(&decoder->in);
    thread->tid = read_number(&decoder->in);
    thread->time_ns = decoder->start_ns;
    memset(thread->counts, 0, sizeof thread->counts);
}

static void read_node(struct decoder *decoder, uint64_t distance)
{
    size_t last = decoder->nodes.count - 1;
    uint64_t module = read_number(&decoder->in);
    struct code_place place = {0, read_below(&decoder->in, module ? UINT64_MAX : MARKER_COUNT)};
    if ((decoder->in.failed |=
         distance > last || decoder->nodes.items[last - distance].depth >= MAX_STACK_DEPTH))
        return;
    /* The timeline can be newer than the rank's file. */
    if (module > decoder->profile->modules.count)
        place.address = MARKER_GENERATED_CODE;
    else if (module)
        place.module = 1 + decoder->modules[module];
    struct defined_node above = decoder->nodes.items[last - distance];
    uint32_t stack = resolve_child(decoder->replay->model, above.stack, place);
    *ARRAY_ADD(decoder->nodes) = (struct defined_node){stack, above.depth + 1};
}

static void add_sample(struct decoder *decoder, uint64_t node, int64_t time_ns, int64_t length_ns)
{
    struct model *model = decoder->replay->model;
    if (!node || node >= decoder->nodes.count || decoder->replay->sink->skips_samples)
        return;
    uint32_t context = resolved_stack_complete(model, decoder->nodes.items[node].stack)->context;
    track_add_sample(decoder->replay, decoder->thread, model->contexts.items[context].charged,
                     time_ns, length_ns);
}

static void read_usage(struct decoder *decoder, uint64_t microseconds)
{
    struct replay *replay = decoder->replay;
    int64_t elapsed = bounded(microseconds, NS_PER_US);
    double seconds = (double)MAX(elapsed - decoder->usage_ns, 1) / 1e9;
    struct timeline_usage usage = {.time_ns = decoder->start_ns + MAX(elapsed, decoder->usage_ns)};
    decoder->usage_ns = MAX(elapsed, decoder->usage_ns);
    usage.busy_cores = (double)read_number(&decoder->in) / 1e6 / seconds;
    usage.resident_bytes = 1024 * (double)read_number(&decoder->in);
    for (uint64_t counter = 0, count = read_below(&decoder->in, MAX_COUNTERS + 1); counter < count;
         counter++) {
        double rate = (double)read_number(&decoder->in) / seconds;
        for (size_t event = 0; event < replay->model->overview.events.count; event++)
            usage.event_rates[event] += replay->factors[counter][event] * rate;
    }
    if (replay->sink->usage && !decoder->in.failed)
        replay->sink->usage(replay->sink, replay->rank, &usage);
}

static void read_timed(struct decoder *decoder, enum trace_record kind, uint64_t steps)
{
    struct replay *replay = decoder->replay;
    struct replayed_thread *thread = decoder->thread;
    struct timeline_sink *sink = replay->sink;
    thread->time_ns =
        MIN(thread->time_ns + bounded(steps, kind == TRACE_SAMPLE ? NS_PER_US : 1), 2 * LATEST_NS);
    uint64_t subject = read_number(&decoder->in);
    uint32_t region = subject <= decoder->profile->regions.count ? decoder->regions[subject] : 0;
    bool is_call = kind == TRACE_CALL_BEGIN || kind == TRACE_CALL_END;
    uint32_t function =
        is_call ? *map_at(&decoder->call_functions, 0, subject % MOST_CALL_NAMES) : 0;
    uint64_t length = kind >= TRACE_SEND ? read_number(&decoder->in) : 0;
    uint32_t tag = kind >= TRACE_SEND ? read_number(&decoder->in) : 0;
    if (kind == TRACE_SAMPLE)
        add_sample(decoder, subject, thread->time_ns, 0);
    else if (kind == TRACE_REGION)
        track_set_region(replay, thread, region);
    else if (function)
        (kind == TRACE_CALL_BEGIN ? track_begin_call : track_end_call)(replay, thread,
                                                                       function - 1);
    else if (kind == TRACE_SPAN && region && sink->span)
        sink->span(sink, track_at(replay, thread, false, thread->time_ns),
                   (struct timeline_frame){replay->model->regions.nodes.items[region].function,
                                           region, MAX(thread->time_ns - bounded(length, 1), 0)});
    else if ((kind == TRACE_SEND || kind == TRACE_RECEIVE) && sink->message)
        /* A send is written once it has succeeded, and belongs at the begin of its call. */
        sink->message(sink,
                      track_at(replay, thread, false, kind == TRACE_SEND ? 0 : thread->time_ns),
                      &(struct timeline_message){kind == TRACE_SEND, subject, tag, length});
}

static void read_call_name(struct decoder *decoder, uint64_t code)
{
    enum call_group group = read_below(&decoder->in, CALL_GROUP_COUNT);
    AUTO_FREE char *name = read_text(&decoder->in);
    *map_at(&decoder->call_functions, 0, code % MOST_CALL_NAMES) =
        1 + catalog_wrapped_function(&decoder->replay->model->catalog, name, group);
}

static void read_record(struct decoder *decoder)
{
    struct reader *in = &decoder->in;
    uint64_t head = read_number(in), value = head >> TRACE_KIND_BITS;
    enum trace_record kind = head % (1 << TRACE_KIND_BITS);
    if (kind == TRACE_THREAD) {
        read_thread(decoder, value);
    } else if (kind <= TRACE_SPAN) {
        read_timed(decoder, kind, value);
    } else if (kind == TRACE_BLOCKED) {
        uint64_t node = read_number(in);
        add_sample(decoder, node, decoder->start_ns + bounded(value, NS_PER_US),
                   bounded(read_number(in), NS_PER_US) + 1);
    } else if (kind == TRACE_COUNT) {
        decoder->thread->counts[value % MAX_COUNTERS] += (double)read_number(in);
        decoder->thread->has_counts = true;
    } else if (kind == TRACE_NODE) {
        read_node(decoder, value);
    } else if (kind == TRACE_CALL_NAME) {
        read_call_name(decoder, value);
    } else if (kind == TRACE_USAGE) {
        read_usage(decoder, value);
    } else if (kind == TRACE_CLOCK) {
        /* The whole seconds apart, since a double cannot hold a date in nanoseconds. */
        double origin = decoder->replay->model->overview.start, whole = floor(origin);
        uint64_t date = read_number(in), seconds = date / NS_PER_SECOND;
        double offset = ((double)seconds - whole) * 1e9 + (double)(date % NS_PER_SECOND) -
                        (origin - whole) * 1e9;
        /* The origin is kept to 10 us, and may lie behind the first rank's start. To cut off that
         * one offset would move its rank against the others. */
        decoder->start_ns = (int64_t)MIN(MAX(offset + 10 * NS_PER_US, 0), (double)LATEST_NS);
    } else if (kind == TRACE_THINNING) {
        decoder->replay->sample_ns = bounded(read_number(in), decoder->period_ns);
        decoder->is_whole = false;
    } else {
        in->failed = true;
    }
}

static bool read_block_from(FILE *file, struct bytes *payload)
{
    uint64_t size = 0;
    int byte = 0x80;
    for (unsigned shift = 0; byte >= 0x80 && shift < 35 && (byte = fgetc(file)) != EOF; shift += 7)
        size |= (uint64_t)(byte & 0x7f) << shift;
    if (byte == EOF || size > LARGEST_BLOCK)
        return false;
    AUTO_BYTES struct bytes sealed = {xmalloc(size + 1), size, size + 1};
    payload->size = 0;
    return fread(sealed.data, 1, size, file) == size &&
           !error_discard(bytes_unseal(TRACE_MAGIC, &sealed, payload));
}

void replay_rank(struct replay *replay, const struct profile *profile, FILE *blocks)
{
    struct model *model = replay->model;
    AUTO_FREE uint32_t *modules = catalog_modules_of(&model->catalog, profile);
    AUTO_FREE uint32_t *regions = regions_of_profile(model, profile, modules);
    double frequency = MAX(fact_number(profile->facts, "frequency"), 1);
    struct decoder decoder = {.replay = replay,
                              .profile = profile,
                              .modules = modules,
                              .regions = regions,
                              .period_ns = MAX((int64_t)(1e9 / frequency), LONGEST_TICK_NS),
                              .is_whole = !json_is_true(json_object_get(
                                  json_object_get(profile->facts, "timeline"), "stopped"))};
    replay->sample_ns = decoder.period_ns;
    overview_event_factors(&model->overview, profile->facts, replay->factors);
    ARRAY_ADD(decoder.nodes)->depth = 0;
    uint32_t main_tid = 0;
    ARRAY_EACH (thread, profile->threads)
        if (thread->flags & THREAD_MAIN) {
            decoder.main_id = thread->order;
            main_tid = thread->tid;
        }
    decoder.thread = thread_of(&decoder, decoder.main_id);
    decoder.thread->tid = main_tid;
    track_at(replay, decoder.thread, false, 0);
    AUTO_BYTES struct bytes payload = {0};
    while (blocks && !decoder.in.failed && read_block_from(blocks, &payload))
        for (decoder.in = reader_of(&payload); reader_has_more(&decoder.in);)
            read_record(&decoder);
    double wall_ns =
        MIN(MAX(fact_number(profile->facts, "wall_seconds") * 1e9, 0), (double)LATEST_NS);
    tracks_end(replay, decoder.is_whole ? decoder.start_ns + (int64_t)wall_ns : 0);
    map_free(&decoder.thread_numbers);
    map_free(&decoder.call_functions);
    free(decoder.nodes.items);
}
