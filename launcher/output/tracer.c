#include "launcher/output/tracer.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <sys/timex.h>

#include "launcher/cli/messages.h"
#include "launcher/job/call_names.h"
#include "launcher/output/trace_file.h"
#include "shm/generated_code.h"
#include "shm/named_frames.h"
#include "shm/trace.h"
#include "shm/tree.h"

enum { USAGE_INTERVAL_NS = 50 * NS_PER_MS, NS_PER_US = 1000 };

/* About what an interrupt takes. Finer times of samples are noise, and do not compress. */
enum { SAMPLE_GRAIN_US = 16 };

/* Times and counts are written as steps from a thread's last. */
struct stream {
    uint32_t thread_id;
    int64_t time_ns;
    int64_t counts[MAX_COUNTERS];
    uint64_t samples;
    uint32_t caller; /* the node of its last wrapped call */
    /* For the next message, span or collective. */
    struct shm_event length;
    uint32_t communicator;
    /* A wait that goes on is charged in each round, and those pieces make one record. */
    struct {
        uint32_t node; /* or 0 */
        int64_t until_ns;
        int64_t length_ns;
    } wait;
};

struct tracer {
    const struct segment *segment;
    struct trace_file file;
    int64_t start_ns;
    int64_t clock_error_ns; /* -1 if it is not known */
    uint64_t thinning;
    int64_t thinned_ns;
    const struct stream *current;
    uint32_t current_device_stream; /* while that is NULL */
    uint32_t *node_numbers;         /* by the tree's entry */
    uint32_t node_count;
    ARRAY(uint32_t) generated_entries;
    bool has_barriers; /* collectives that can align the hosts' clocks */
    int64_t usage_ns;
    double usage_counts[MAX_COUNTERS];
    bool is_named[2 * CALL_COUNT];
    uint16_t drained[TRACE_CHUNKS];
    struct stream streams[SHM_MAX_THREADS];
};

#define PUT(tracer, ...) TRACE_PUT(&(tracer)->file.block, __VA_ARGS__)

static uint64_t microseconds(const struct tracer *tracer, int64_t time_ns)
{
    return MAX(time_ns - tracer->start_ns, 0) / NS_PER_US;
}

struct tracer *tracer_new(const struct segment *segment, const struct experiment *experiment,
                          uint64_t limit)
{
    struct tracer *tracer = xcalloc(1, sizeof *tracer);
    tracer->segment = segment;
    tracer->file = (struct trace_file){.experiment = experiment, .fd = -1, .limit = limit};

    tracer->node_numbers = xcalloc(segment->entry_capacity, sizeof *tracer->node_numbers);
    struct ntptimeval clock = {0};
    int state = ntp_gettime(&clock);
    tracer->clock_error_ns = state < 0 || state == TIME_ERROR ? -1 : clock.maxerror * NS_PER_US;
    segment->trace->keeps_details = segment->trace->keeps_samples = true;
    return tracer;
}

/* The best of several readings, since an interrupt between two clocks puts one off. */
static int64_t date_of(int64_t monotonic_ns)
{
    int64_t best = 0, narrowest = INT64_MAX;
    for (int left = 5; left; left--) {
        int64_t before = clock_ns(CLOCK_MONOTONIC), date = clock_ns(CLOCK_REALTIME);
        int64_t width = clock_ns(CLOCK_MONOTONIC) - before;
        if (width < narrowest) {
            narrowest = width;
            best = date - (before + width / 2 - monotonic_ns);
        }
    }
    return best;
}

void tracer_start(struct tracer *tracer, int64_t start_ns)
{
    if (!tracer)
        return;
    tracer->usage_ns = tracer->start_ns = start_ns;
    PUT(tracer, TRACE_CLOCK, 0, date_of(start_ns));
}

static void end_wait(struct tracer *tracer, struct stream *stream)
{
    if (!stream->wait.node)
        return;
    if (stream != tracer->current)
        PUT(tracer, TRACE_THREAD, (uint64_t)stream->thread_id << 1);
    tracer->current = stream;
    PUT(tracer, TRACE_BLOCKED, microseconds(tracer, stream->wait.until_ns), stream->wait.node,
        stream->wait.length_ns / NS_PER_US);
    stream->wait.node = 0;
}

static struct stream *select_stream(struct tracer *tracer, uint32_t slot, uint32_t thread_id,
                                    int32_t pid, int32_t tid)
{
    struct stream *stream = &tracer->streams[slot % SHM_MAX_THREADS];
    bool is_new = stream->thread_id != thread_id;
    end_wait(tracer, stream);
    if (is_new) {
        *stream = (struct stream){.thread_id = thread_id, .time_ns = tracer->start_ns};
        PUT(tracer, TRACE_THREAD, (uint64_t)thread_id << 1 | 1, (uint32_t)pid, (uint32_t)tid,
            TRACK_THREAD);
    } else if (stream != tracer->current) {
        PUT(tracer, TRACE_THREAD, (uint64_t)thread_id << 1);
    }
    tracer->current = stream;
    return stream;
}

/* The timeline's number for an entry of the shared tree, whose record is written at its first use.
 * 0 if the entry is damaged. */
static uint32_t node_number(struct tracer *tracer, uint32_t index, unsigned depth_left)
{
    if (!index || index >= tracer->segment->entry_capacity || !depth_left)
        return 0;
    if (tracer->node_numbers[index])
        return tracer->node_numbers[index];
    uint64_t key = tracer->segment->shm->entries[index].key;
    uint32_t above = tracer->segment->shm->entries[index].parent;
    uint32_t parent = above < index ? node_number(tracer, above, depth_left - 1) : 0;
    if ((above && !parent) || (key & CELL_KEY_FLAG) ||
        (!frame_module(key) && frame_address(key) >= MARKER_COUNT &&
         !is_named_frame_address(frame_address(key))))
        return 0;
    if (frame_is_generated(key)) {
        key = frame_key(GENERATED_MODULE, tracer->generated_entries.count);
        *ARRAY_ADD(tracer->generated_entries) = index;
    }
    PUT(tracer, TRACE_NODE, tracer->node_count - parent, frame_module(key), frame_address(key));
    return tracer->node_numbers[index] = ++tracer->node_count;
}

/* Moves the thread's time on to the event's, and returns the step. */
static uint64_t step_to(struct stream *stream, struct shm_event event)
{
    int64_t unit = event.kind == TRACE_SAMPLE ? NS_PER_US : 1;
    int64_t steps = event.value > stream->time_ns ? (event.value - stream->time_ns) / unit : 0;
    steps -= event.kind == TRACE_SAMPLE ? steps % SAMPLE_GRAIN_US : 0;
    stream->time_ns += steps * unit;
    return steps;
}

static void put_timed(struct tracer *tracer, struct stream *stream, struct shm_event event)
{
    PUT(tracer, event.kind, step_to(stream, event), event.subject);
}

static void put_call(struct tracer *tracer, struct stream *stream, struct shm_event event)
{
    if (event.subject >= COUNT_OF(tracer->is_named))
        return;
    if (!tracer->is_named[event.subject]) {
        enum call_group group;
        AUTO_FREE char *name = call_name(event.subject, &group);
        const uint64_t fields[] = {event.subject, group};
        trace_put_record(&tracer->file.block, TRACE_CALL_NAME, fields, COUNT_OF(fields), name);
        tracer->is_named[event.subject] = true;
    }
    put_timed(tracer, stream, event);
}

static void put_caller(struct tracer *tracer, struct stream *stream, uint32_t entry)
{
    uint32_t node = node_number(tracer, entry, MAX_STACK_DEPTH);
    if (node != stream->caller)
        PUT(tracer, TRACE_CALLER, node);
    stream->caller = node;
}

static void put_count(struct tracer *tracer, struct stream *stream, struct shm_event event)
{
    if (event.subject >= MAX_COUNTERS)
        return;
    int64_t *last = &stream->counts[event.subject];
    PUT(tracer, TRACE_COUNT, event.subject, MAX(event.value, *last) - *last);
    *last = MAX(event.value, *last);
}

static void put_event(struct tracer *tracer, struct stream *stream, struct shm_event event)
{
    if (tracer->thinning && event.kind != TRACE_SAMPLE)
        return;
    switch (event.kind) {
    case TRACE_SAMPLE:
        if (stream->samples++ % MAX(tracer->thinning, 1) == 0 &&
            (event.subject = node_number(tracer, event.subject, MAX_STACK_DEPTH)))
            put_timed(tracer, stream, event);
        break;
    case TRACE_REGION:
        put_timed(tracer, stream, event);
        break;
    case TRACE_CALL_BEGIN:
    case TRACE_CALL_END:
        put_call(tracer, stream, event);
        break;
    case TRACE_COUNT:
        put_count(tracer, stream, event);
        break;
    case TRACE_LENGTH:
        stream->length = event;
        break;
    case TRACE_COMMUNICATOR:
        stream->communicator = event.subject;
        break;
    case TRACE_SEND:
    case TRACE_RECEIVE:
        PUT(tracer, event.kind, step_to(stream, event), event.subject, stream->length.value,
            stream->length.subject, stream->communicator);
        break;
    case TRACE_SPAN:
        PUT(tracer, TRACE_SPAN, step_to(stream, event), event.subject, stream->length.value);
        break;
    case TRACE_COLLECTIVE:
        PUT(tracer, TRACE_COLLECTIVE, event.subject, (uint64_t)event.value >> 1, event.value & 1,
            stream->length.value);
        tracer->has_barriers |= event.value & 1;
        break;
    case TRACE_CALLER:
        put_caller(tracer, stream, event.subject);
        break;
    case TRACE_REQUEST:
    case TRACE_COMPLETION:
        PUT(tracer, event.kind, event.subject);
        break;
    default:
        break;
    }
}

static void write_block(struct tracer *tracer, int64_t time_ns)
{
    struct shm_trace *shared = tracer->segment->trace;
    trace_file_flush(&tracer->file);
    uint64_t thinning = trace_file_thinning(&tracer->file);
    if (thinning != tracer->thinning) {
        tracer->thinned_ns = tracer->thinning ? tracer->thinned_ns : time_ns;
        tracer->thinning = thinning;
        PUT(tracer, TRACE_THINNING, microseconds(tracer, time_ns), thinning);
        warn("the timeline neared --trace-limit, and from there on has only samples, ever fewer; "
             "the profile is whole");
    }
    shared->keeps_details = !thinning && !tracer->file.has_stopped;
    shared->keeps_samples = !tracer->file.has_stopped;
}

static void drain_chunk(struct tracer *tracer, uint32_t index)
{
    const struct shm *shm = tracer->segment->shm;
    struct shm_trace *shared = tracer->segment->trace;
    const struct shm_chunk *chunk = &shared->chunks[index];
    uint32_t slot = chunk->slot % SHM_MAX_THREADS;
    /* Read this before `used`, or events that are added in between would be lost. */
    bool is_done = chunk->is_closed || shm->slot_states[slot] == SLOT_FREE ||
                   shm->threads[slot].id != chunk->thread_id;
    uint32_t used = MIN(atomic_load(&chunk->used), CHUNK_EVENTS), at = tracer->drained[index];
    struct stream *stream =
        at < used ? select_stream(tracer, slot, chunk->thread_id, chunk->pid, chunk->tid) : NULL;
    for (; at < used; at++) {
        put_event(tracer, stream, chunk->events[at]);
        if (trace_file_is_due(&tracer->file))
            write_block(tracer, stream->time_ns);
    }
    tracer->drained[index] = is_done ? 0 : at;
    if (is_done)
        atomic_store(&shared->states[index], CHUNK_FREE);
}

struct claimed_chunk {
    uint64_t state;
    uint32_t index;
};

static int compare_claims(const void *left, const void *right)
{
    return COMPARE(((const struct claimed_chunk *)left)->state,
                   ((const struct claimed_chunk *)right)->state);
}

void tracer_drain(struct tracer *tracer)
{
    if (!tracer)
        return;
    struct shm_trace *shared = tracer->segment->trace;
    /* Chunks that are claimed during the scan wait for the next. Otherwise the scan could find a
     * thread's second chunk and miss its first. */
    uint64_t end = FIRST_CHUNK_SEQUENCE + atomic_load(&shared->sequence);
    ARRAY(struct claimed_chunk) claims = {0};
    for (uint32_t i = 0; i < MIN(atomic_load(&shared->chunks_used), TRACE_CHUNKS); i++) {
        uint64_t state = atomic_load(&shared->states[i]);
        if (state >= FIRST_CHUNK_SEQUENCE && state < end)
            *ARRAY_ADD(claims) = (struct claimed_chunk){state, i};
    }
    ARRAY_SORT(claims, compare_claims);
    ARRAY_EACH (claim, claims)
        drain_chunk(tracer, claim->index);
    free(claims.items);
    atomic_store(&shared->cursor, 0);
    if (atomic_exchange(&shared->is_full, false))
        syscall(SYS_futex, &shared->is_full, FUTEX_WAKE, INT32_MAX, NULL, NULL, 0);
}

void tracer_flush(struct tracer *tracer)
{
    if (!tracer)
        return;
    tracer_drain(tracer);
    for (uint32_t i = 0; i < MIN(tracer->segment->shm->slots_used, SHM_MAX_THREADS); i++)
        end_wait(tracer, &tracer->streams[i]);
    write_block(tracer, clock_ns(CLOCK_MONOTONIC));
    if (tracer->segment->trace->dropped_events)
        warn("some events are missing from the timeline; the profile is whole");
}

static struct stream *stream_of_slot(struct tracer *tracer, const struct shm_thread *slot)
{
    return select_stream(tracer, slot - tracer->segment->shm->threads, slot->id, slot->pid,
                         slot->tid);
}

void tracer_add_blocked(struct tracer *tracer, const struct shm_thread *slot, uint32_t node,
                        int64_t until_ns, int64_t length_ns)
{
    if (!tracer || !recording_is_on(slot->recording))
        return;
    tracer_drain(tracer);
    struct stream *stream = &tracer->streams[slot - tracer->segment->shm->threads];
    if (stream->thread_id != slot->id || !stream->wait.node ||
        node >= tracer->segment->entry_capacity ||
        stream->wait.node != tracer->node_numbers[node] ||
        stream->wait.until_ns != until_ns - length_ns) {
        if (stream_of_slot(tracer, slot)->samples++ % MAX(tracer->thinning, 1))
            return;
        stream->wait.node = node_number(tracer, node, MAX_STACK_DEPTH);
        stream->wait.length_ns = 0;
        length_ns *= (int64_t)MAX(tracer->thinning, 1);
    }
    stream->wait.until_ns = until_ns;
    stream->wait.length_ns += length_ns;
    if (tracer->thinning)
        end_wait(tracer, stream);
}

void tracer_mark_switch(struct tracer *tracer, bool on, int64_t now_ns)
{
    if (!tracer)
        return;
    tracer_drain(tracer);
    const struct shm *shm = tracer->segment->shm;
    for (uint32_t i = 0; i < MIN(shm->slots_used, SHM_MAX_THREADS); i++) {
        struct shm_event event = {now_ns, on ? shm->threads[i].region : 0, TRACE_REGION};
        if (shm->slot_states[i] != SLOT_FREE && shm->threads[i].region)
            put_event(tracer, stream_of_slot(tracer, &shm->threads[i]), event);
    }
}

bool tracer_add_device_work(struct tracer *tracer, const struct traced_work *work)
{
    if (!tracer || !tracer->segment->trace->keeps_details)
        return false;
    if (work->is_streams_first)
        PUT(tracer, TRACE_THREAD, (uint64_t)work->stream_id << 1 | 1, (uint32_t)work->pid,
            work->stream_number, TRACK_STREAM);
    else if (tracer->current || tracer->current_device_stream != work->stream_id)
        PUT(tracer, TRACE_THREAD, (uint64_t)work->stream_id << 1);
    tracer->current = NULL;
    tracer->current_device_stream = work->stream_id;
    PUT(tracer, TRACE_DEVICE_WORK, MAX(work->begin_ns - tracer->start_ns, 0),
        work->end_ns - work->begin_ns, work->frame, work->bytes, work->thread_id,
        (uint32_t)work->tid, work->thread_id ? MAX(work->begin_ns - work->launch_ns, 0) : 0);
    if (trace_file_is_due(&tracer->file))
        write_block(tracer, work->end_ns);
    return true;
}

bool tracer_wants_usage(const struct tracer *tracer, int64_t now_ns)
{
    return tracer &&
           (uint64_t)(now_ns - tracer->usage_ns) / MAX(tracer->thinning, 1) >= USAGE_INTERVAL_NS;
}

void tracer_add_usage(struct tracer *tracer, const struct usage *usage, int64_t now_ns)
{
    tracer->usage_ns = now_ns;
    enum { FIXED_FIELDS = 4 };
    uint64_t fields[FIXED_FIELDS + MAX_COUNTERS] = {
        microseconds(tracer, now_ns), usage->cpu_ns / NS_PER_US, usage->resident_bytes / 1024,
        usage->counter_count};
    for (unsigned i = 0; i < usage->counter_count; i++) {
        uint64_t step = (uint64_t)MAX(usage->counts[i] - tracer->usage_counts[i], 0);
        tracer->usage_counts[i] += (double)step;
        fields[FIXED_FIELDS + i] = step;
    }
    trace_put_record(&tracer->file.block, TRACE_USAGE, fields, FIXED_FIELDS + usage->counter_count,
                     NULL);
    if (trace_file_is_due(&tracer->file))
        write_block(tracer, now_ns);
}

const uint32_t *tracer_generated_entries(const struct tracer *tracer, size_t *count)
{
    *count = tracer ? tracer->generated_entries.count : 0;
    return tracer ? tracer->generated_entries.items : NULL;
}

static json_t *seconds_or_null(bool is_known, int64_t ns)
{
    return is_known ? json_real((double)ns / 1e9) : json_null();
}

json_t *tracer_facts(const struct tracer *tracer)
{
    if (!tracer)
        return json_null();
    return json_pack(
        "{sI so so sb sb sb}", "bytes", (json_int_t)trace_file_size(&tracer->file), "clock_error",
        seconds_or_null(tracer->clock_error_ns >= 0, tracer->clock_error_ns), "thinned_after",
        seconds_or_null(tracer->thinning, tracer->thinned_ns - tracer->start_ns), "stopped",
        tracer->file.has_stopped, "has_barriers", tracer->has_barriers, "has_requests", true);
}
