#include "reports/timeline/records.h"

#include "reports/model/contexts.h"
#include "reports/model/thread_identity.h"
#include "reports/timeline/record_stream.h"

enum { LONGEST_TICK_NS = 4 * NS_PER_MS, MOST_CALL_NAMES = 1 << 16 };

struct defined_node {
    uint32_t stack;
    uint32_t depth;
};

struct decoder {
    struct replay *replay;
    const struct profile *profile;
    const uint32_t *modules;
    const uint32_t *regions;
    struct record_stream stream;
    int64_t start_ns; /* the rank's */
    int64_t period_ns;
    int64_t usage_ns;
    bool is_whole;
    uint32_t main_id;
    struct replayed_thread *thread;
    struct map thread_numbers;
    struct map call_functions;
    struct map work_functions;
    ARRAY(struct defined_node) nodes;
};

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

static void name_threads(struct decoder *decoder)
{
    const struct profile *profile = decoder->profile;
    AUTO_FREE struct thread_identity *identities = thread_identities_of(profile);
    ARRAY_EACH (listed, profile->threads) {
        const struct thread_identity *identity = &identities[listed - profile->threads.items];
        if (!identity->name && !identity->process_name)
            continue;
        struct replayed_thread *thread = thread_of(decoder, listed->order);
        thread->name = listed->flags & THREAD_LEADER ? NULL : identity->name;
        thread->process = identity->is_in_main_process ? NULL : identity->process_name;
    }
}

static void read_thread(struct decoder *decoder)
{
    uint64_t value = next_field(&decoder->stream);
    struct replayed_thread *thread = decoder->thread = thread_of(decoder, value >> 1);
    if (!(value & 1))
        return;
    next_field(&decoder->stream);
    thread->tid = next_field(&decoder->stream);
    thread->type = next_field(&decoder->stream);
    thread->time_ns = decoder->start_ns;
    memset(thread->counts, 0, sizeof thread->counts);
}

static void read_node(struct decoder *decoder)
{
    struct record_stream *stream = &decoder->stream;
    size_t last = decoder->nodes.count - 1;
    uint64_t distance = next_field(stream), module = next_field(stream);
    uint64_t address = next_field(stream);
    if ((stream->fields.failed |=
         distance > last || decoder->nodes.items[last - distance].depth >= MAX_STACK_DEPTH))
        return;
    /* The timeline can be newer than the rank's file, or than this release. */
    const struct profile *profile = decoder->profile;
    if (module == GENERATED_MODULE && address < profile->late_frames.count) {
        module = 0;
        address = profile->late_frames.items[address].address;
    }
    bool is_known = module ? module <= profile->modules.count
                           : address < MARKER_COUNT ||
                                 address - FIRST_NAMED_FRAME < profile->named_frames.count;
    struct profile_node frame = {0, is_known ? module : 0,
                                 is_known ? address : MARKER_GENERATED_CODE};
    struct code_place place =
        code_place_of(decoder->replay->model, profile, decoder->modules, &frame);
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

static void read_sample(struct decoder *decoder)
{
    add_sample(decoder, next_field(&decoder->stream), decoder->thread->time_ns, 0);
}

static void read_blocked(struct decoder *decoder)
{
    int64_t end_ns = decoder->start_ns + next_duration(&decoder->stream, NS_PER_US);
    uint64_t node = next_field(&decoder->stream);
    add_sample(decoder, node, end_ns, next_duration(&decoder->stream, NS_PER_US) + 1);
}

static void read_usage(struct decoder *decoder)
{
    struct replay *replay = decoder->replay;
    struct record_stream *stream = &decoder->stream;
    int64_t elapsed = next_duration(stream, NS_PER_US);
    double seconds = (double)MAX(elapsed - decoder->usage_ns, 1) / 1e9;
    struct timeline_usage usage = {.time_ns = decoder->start_ns + MAX(elapsed, decoder->usage_ns)};
    decoder->usage_ns = MAX(elapsed, decoder->usage_ns);
    usage.busy_cores = (double)next_field(stream) / 1e6 / seconds;
    usage.resident_bytes = 1024 * (double)next_field(stream);
    uint64_t count = next_field(stream);
    for (uint64_t counter = 0; counter < MIN(count, MAX_COUNTERS); counter++) {
        double rate = (double)next_field(stream) / seconds;
        for (size_t event = 0; event < replay->model->overview.events.count; event++)
            usage.event_rates[event] += replay->factors[counter][event] * rate;
    }
    if (replay->sink->usage && !stream->fields.failed)
        replay->sink->usage(replay->sink, replay->rank, &usage);
}

/* The model's number; 0 for none. */
static uint32_t next_region(struct decoder *decoder)
{
    uint64_t number = next_field(&decoder->stream);
    return number <= decoder->profile->regions.count ? decoder->regions[number] : 0;
}

static void read_region(struct decoder *decoder)
{
    track_set_region(decoder->replay, decoder->thread, next_region(decoder));
}

static void read_span(struct decoder *decoder)
{
    struct replay *replay = decoder->replay;
    struct replayed_thread *thread = decoder->thread;
    uint32_t region = next_region(decoder);
    int64_t begin_ns = thread->time_ns - next_duration(&decoder->stream, 1);
    if (region && replay->sink->span)
        replay->sink->span(
            replay->sink, track_at(replay, thread, false, thread->time_ns),
            (struct timeline_frame){replay->model->regions.nodes.items[region].function, region,
                                    MAX(begin_ns, 0)});
}

/* Holds 1 + the function of the call whose code is the next field. */
static uint32_t *next_call(struct decoder *decoder)
{
    return map_at(&decoder->call_functions, 0, next_field(&decoder->stream) % MOST_CALL_NAMES);
}

static void read_call_name(struct decoder *decoder)
{
    uint32_t *function = next_call(decoder);
    uint64_t group = next_field(&decoder->stream);
    AUTO_FREE char *name = read_text(&decoder->stream.fields);
    if (group < CALL_GROUP_COUNT)
        *function = 1 + catalog_wrapped_function(&decoder->replay->model->catalog, name, group);
}

static void read_call(struct decoder *decoder)
{
    uint32_t function = *next_call(decoder);
    if (function)
        (decoder->stream.kind == TRACE_CALL_BEGIN ? track_begin_call : track_end_call)(
            decoder->replay, decoder->thread, function - 1);
}

static void read_message(struct decoder *decoder)
{
    struct record_stream *stream = &decoder->stream;
    struct replay *replay = decoder->replay;
    struct timeline_message message = {.is_sent = stream->kind == TRACE_SEND,
                                       .has_communicator = stream->version > 1};
    message.peer = next_field(stream);
    message.bytes = next_field(stream);
    message.tag = next_field(stream);
    message.communicator = next_field(stream);
    /* A send is written once it has succeeded, and belongs at the begin of its call. In version 1
     * it was written before the call went on, so its own time is right. */
    int64_t time_ns = message.is_sent && stream->version > 1 ? 0 : decoder->thread->time_ns;
    if (replay->sink->message)
        replay->sink->message(replay->sink, track_at(replay, decoder->thread, false, time_ns),
                              &message);
}

static void read_collective(struct decoder *decoder)
{
    struct track *track = track_at(decoder->replay, decoder->thread, false, 0);
    track->collective.communicator = next_field(&decoder->stream);
    track->collective.number = next_field(&decoder->stream);
}

static void read_count(struct decoder *decoder)
{
    uint64_t counter = next_field(&decoder->stream) % MAX_COUNTERS;
    decoder->thread->counts[counter] += (double)next_field(&decoder->stream);
    decoder->thread->has_counts = true;
}

static void read_clock(struct decoder *decoder)
{
    int64_t start_ns = next_start_date(&decoder->stream) - decoder->replay->origin_ns;
    decoder->start_ns = MIN(MAX(start_ns, 0), LATEST_NS);
}

static uint32_t next_work_function(struct decoder *decoder)
{
    struct catalog *catalog = &decoder->replay->model->catalog;
    uint64_t number = next_field(&decoder->stream) - FIRST_NAMED_FRAME;
    if (number >= decoder->profile->named_frames.count)
        return catalog_named_function(catalog, FRAME_GPU, "[unnamed work]", "", 0);
    const struct named_frame *frame = &decoder->profile->named_frames.items[number];
    uint32_t *known = map_at(&decoder->work_functions, 0, number);
    if (!*known)
        *known = 1 + catalog_named_function(catalog, frame->kind, frame->name, frame->file,
                                            frame->first_line);
    return *known - 1;
}

static void read_device_work(struct decoder *decoder)
{
    struct replay *replay = decoder->replay;
    struct record_stream *stream = &decoder->stream;
    struct timeline_launch launch = {.work.begin_ns = decoder->start_ns + next_duration(stream, 1)};
    int64_t end_ns = launch.work.begin_ns + next_duration(stream, 1);
    launch.work.function = next_work_function(decoder);
    launch.bytes = next_field(stream);
    const struct track *track = track_add_work(replay, decoder->thread, launch.work, end_ns);
    uint32_t thread_id = next_field(stream), tid = next_field(stream);
    if (!thread_id || !replay->sink->launch)
        return;
    struct replayed_thread *launcher = thread_of(decoder, thread_id);
    launcher->tid = tid;
    launch.launcher = track_at(replay, launcher, false, 0);
    int64_t delay_ns = next_duration(stream, 1);
    launch.time_ns = MAX(launch.work.begin_ns - delay_ns, 0);
    replay->sink->launch(replay->sink, track, &launch);
}

static void read_thinning(struct decoder *decoder)
{
    next_field(&decoder->stream);
    decoder->replay->sample_ns = next_duration(&decoder->stream, decoder->period_ns);
    decoder->is_whole = false;
}

static void read_record(struct decoder *decoder)
{
    static void (*const readers[])(struct decoder *) = {
        [TRACE_THREAD] = read_thread,
        [TRACE_SAMPLE] = read_sample,
        [TRACE_REGION] = read_region,
        [TRACE_CALL_BEGIN] = read_call,
        [TRACE_CALL_END] = read_call,
        [TRACE_SEND] = read_message,
        [TRACE_RECEIVE] = read_message,
        [TRACE_SPAN] = read_span,
        [TRACE_BLOCKED] = read_blocked,
        [TRACE_COUNT] = read_count,
        [TRACE_NODE] = read_node,
        [TRACE_CALL_NAME] = read_call_name,
        [TRACE_USAGE] = read_usage,
        [TRACE_CLOCK] = read_clock,
        [TRACE_THINNING] = read_thinning,
        [TRACE_COLLECTIVE] = read_collective,
        [TRACE_DEVICE_WORK] = read_device_work,
    };
    int64_t time_ns = decoder->thread->time_ns + next_step(&decoder->stream);
    decoder->thread->time_ns = MIN(time_ns, 2 * LATEST_NS);
    if (decoder->stream.kind < COUNT_OF(readers) && readers[decoder->stream.kind])
        readers[decoder->stream.kind](decoder);
}

bool replay_rank(struct replay *replay, const struct profile *profile)
{
    struct model *model = replay->model;
    AUTO_FREE uint32_t *modules = catalog_modules_of(&model->catalog, profile);
    AUTO_FREE uint32_t *regions = regions_of_profile(model, profile, modules);
    const json_t *facts = json_object_get(profile->facts, "timeline");
    double frequency = MAX(fact_number(profile->facts, "frequency"), 1);
    struct decoder decoder = {.replay = replay,
                              .profile = profile,
                              .modules = modules,
                              .regions = regions,
                              .period_ns = MAX((int64_t)(1e9 / frequency), LONGEST_TICK_NS),
                              .is_whole = !json_is_true(json_object_get(facts, "stopped"))};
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
    name_threads(&decoder);
    track_at(replay, decoder.thread, false, 0);
    /* The records refer to the rank's file, and mean nothing without it. */
    if (profile->facts)
        decoder.stream = record_stream_open(model->folder, replay->rank);
    while (record_stream_next(&decoder.stream))
        read_record(&decoder);
    record_stream_close(&decoder.stream);
    double wall_ns =
        MIN(MAX(fact_number(profile->facts, "wall_seconds") * 1e9, 0), (double)LATEST_NS);
    tracks_end(replay, decoder.is_whole ? decoder.start_ns + (int64_t)wall_ns : 0);
    map_free(&decoder.thread_numbers);
    map_free(&decoder.call_functions);
    map_free(&decoder.work_functions);
    free(decoder.nodes.items);
    return !decoder.stream.fields.failed &&
           (double)decoder.stream.usable_bytes >= fact_number(facts, "bytes");
}
