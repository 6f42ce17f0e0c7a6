#include "reports/timeline/alignment.h"

#include <math.h>

#include "reports/model/hosts.h"
#include "reports/timeline/record_stream.h"

enum { MOST_COLLECTIVES = 1 << 20 };

/* A host whose date is further off is not moved, so that no sum of dates overflows. */
#define LARGEST_OFFSET_NS (LATEST_DATE_NS / 2)

struct collective {
    uint32_t communicator;
    uint64_t number;
    int64_t begin_ns; /* a date */
    int64_t end_ns;
    int64_t error_ns; /* of those two, once they are corrected */
};

typedef ARRAY(struct collective) collective_list;

struct scanned_thread {
    int64_t time_ns;
    int64_t call_begin_ns;
    bool is_in_collective;
    struct collective collective;
};

static int64_t start_date(struct record_stream *stream)
{
    return record_stream_next(stream) && stream->kind == TRACE_CLOCK ? next_start_date(stream) : 0;
}

/* Those that hold every rank until all have entered. */
static collective_list collectives_of(const char *folder, unsigned rank)
{
    struct record_stream stream = record_stream_open(folder, rank);
    int64_t start_ns = start_date(&stream);
    collective_list found = {0};
    ARRAY(struct scanned_thread) threads = {0};
    struct map numbers = {0};
    struct scanned_thread *thread = ARRAY_ADD(threads);
    while (stream.version > 1 && found.count < MOST_COLLECTIVES && record_stream_next(&stream)) {
        int64_t step_ns = next_step(&stream);
        thread->time_ns = MIN(thread->time_ns + step_ns, LATEST_NS);
        if (stream.kind == TRACE_THREAD) {
            uint64_t value = next_field(&stream);
            uint32_t *number = map_at(&numbers, 0, value >> 1);
            thread = ARRAY_NUMBERED(threads, number, .time_ns = 0);
            thread->time_ns = value & 1 ? 0 : thread->time_ns;
        } else if (stream.kind == TRACE_CALL_BEGIN) {
            thread->call_begin_ns = thread->time_ns;
            thread->is_in_collective = false;
        } else if (stream.kind == TRACE_COLLECTIVE) {
            thread->collective.communicator = next_field(&stream);
            thread->collective.number = next_field(&stream);
            thread->is_in_collective = next_field(&stream);
        } else if (stream.kind == TRACE_CALL_END && thread->is_in_collective) {
            thread->collective.begin_ns = start_ns + thread->call_begin_ns;
            thread->collective.end_ns = start_ns + thread->time_ns;
            *ARRAY_ADD(found) = thread->collective;
            thread->is_in_collective = false;
        }
    }
    record_stream_close(&stream);
    map_free(&numbers);
    free(threads.items);
    return found;
}

/* The collectives of the ranks that are on the common axis already. */
struct reference {
    collective_list collectives;
    struct map numbers;
};

struct host_clock {
    bool is_aligned;
    int64_t offset_ns;
    int64_t error_ns;
};

typedef ARRAY(int64_t) offset_list;

static int compare_offsets(const void *left, const void *right)
{
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* Where one host always comes last, only one of the bounds is tight. But ranks leave together. */
static int64_t likely_offset(offset_list *at_ends, int64_t least, int64_t most)
{
    if (least <= 0 && most >= 0)
        return 0;
    /* Where the clocks drift apart, the bounds cross. Their middle is still the best guess. */
    if (least > most || !at_ends->count)
        return least / 2 + most / 2;
    ARRAY_SORT(*at_ends, compare_offsets);
    return MIN(MAX(at_ends->items[at_ends->count / 2], least), most);
}

static struct host_clock align_with(struct reference *reference, const collective_list *own)
{
    int64_t least = INT64_MIN, most = INT64_MAX, inherited_ns = 0;
    /* A rank that runs two MPI programs in turn counts from the start again. */
    struct map seen = {0};
    offset_list at_ends = {0};
    ARRAY_EACH (ours, *own) {
        uint32_t number = map_get(&reference->numbers, ours->communicator, ours->number);
        if (!number || (*map_at(&seen, ours->communicator, ours->number))++)
            continue;
        const struct collective *theirs = &reference->collectives.items[number - 1];
        least = MAX(least, theirs->begin_ns - ours->end_ns);
        most = MIN(most, theirs->end_ns - ours->begin_ns);
        inherited_ns = MAX(inherited_ns, theirs->error_ns);
        *ARRAY_ADD(at_ends) = theirs->end_ns - ours->end_ns;
    }
    map_free(&seen);
    int64_t offset_ns = likely_offset(&at_ends, least, most);
    free(at_ends.items);
    if (least < -LARGEST_OFFSET_NS || least > LARGEST_OFFSET_NS || most < -LARGEST_OFFSET_NS ||
        most > LARGEST_OFFSET_NS)
        return (struct host_clock){0};
    int64_t error_ns = MAX(llabs(offset_ns - least), llabs(most - offset_ns));
    return (struct host_clock){true, offset_ns,
                               MIN(MIN(error_ns, LATEST_NS) + inherited_ns, LATEST_NS)};
}

static void add_to_reference(struct reference *reference, const collective_list *own,
                             struct host_clock clock)
{
    ARRAY_EACH (ours, *own) {
        if (reference->collectives.count == MOST_COLLECTIVES)
            return;
        uint32_t *number = map_at(&reference->numbers, ours->communicator, ours->number);
        if (*number)
            continue;
        *ARRAY_ADD(reference->collectives) =
            (struct collective){ours->communicator, ours->number, ours->begin_ns + clock.offset_ns,
                                ours->end_ns + clock.offset_ns, clock.error_ns};
        *number = reference->collectives.count;
    }
}

static struct host_clock *clock_of(const struct model *model, struct host_clock *clocks,
                                   unsigned rank)
{
    json_t *number = json_object_get(model->overview.hosts.numbers, host_of_rank(model, rank));
    return &clocks[json_integer_value(number)];
}

/* One rank of a host is enough, since they all have the same date. */
static void align_hosts(const struct model *model, size_t rank_count, struct host_clock *clocks)
{
    struct reference reference = {0};
    for (size_t i = 0; i < rank_count; i++) {
        unsigned rank = model->overview.ranks.items[i];
        struct host_clock *clock = clock_of(model, clocks, rank);
        if (clock->is_aligned)
            continue;
        collective_list own = collectives_of(model->folder, rank);
        *clock = reference.collectives.count ? align_with(&reference, &own)
                                             : (struct host_clock){.is_aligned = own.count};
        if (clock->is_aligned)
            add_to_reference(&reference, &own, *clock);
        free(own.items);
    }
    map_free(&reference.numbers);
    free(reference.collectives.items);
}

/* The whole seconds apart, since a double cannot hold a date in nanoseconds. */
static int64_t date_of_seconds(double seconds)
{
    double bounded = MIN(MAX(seconds, 0), (double)LATEST_DATE_NS / 1e9), whole = floor(bounded);
    return (int64_t)whole * NS_PER_SECOND + (int64_t)ceil((bounded - whole) * 1e9);
}

/* The run's start as the report states it, unless a timeline begins before that: the start is
 * rounded, and it is on a clock that may have been moved. */
static int64_t find_origin(const struct model *model, size_t rank_count,
                           const struct alignment *alignment)
{
    int64_t stated_ns = date_of_seconds(model->overview.start), earliest_ns = INT64_MAX;
    for (size_t i = 0; i < rank_count; i++) {
        struct record_stream stream =
            record_stream_open(model->folder, model->overview.ranks.items[i]);
        int64_t date_ns = start_date(&stream);
        record_stream_close(&stream);
        if (date_ns)
            earliest_ns = MIN(earliest_ns, date_ns + alignment->offsets_ns[i]);
    }
    bool is_moved = alignment->largest_offset_ns && earliest_ns != INT64_MAX;
    return MIN(MAX(is_moved ? earliest_ns : MIN(earliest_ns, stated_ns), 0), LATEST_DATE_NS);
}

struct alignment alignment_find(const struct model *model, size_t rank_count)
{
    struct alignment alignment = {.offsets_ns = xcalloc(rank_count + 1, sizeof(int64_t))};
    size_t hosts = model->overview.hosts.words.count;
    AUTO_FREE struct host_clock *clocks = xcalloc(hosts + 1, sizeof *clocks);
    if (hosts > 1)
        align_hosts(model, rank_count, clocks);
    int64_t worst_ns = 0, second_ns = 0;
    bool all_are_aligned = true;
    for (const struct host_clock *clock = clocks; clock < clocks + hosts; clock++) {
        all_are_aligned &= clock->is_aligned;
        second_ns = MAX(second_ns, MIN(worst_ns, clock->error_ns));
        worst_ns = MAX(worst_ns, clock->error_ns);
        alignment.largest_offset_ns = MAX(alignment.largest_offset_ns, llabs(clock->offset_ns));
    }
    alignment.error_ns = all_are_aligned ? worst_ns + second_ns : -1;
    for (size_t i = 0; i < rank_count; i++)
        alignment.offsets_ns[i] =
            clock_of(model, clocks, model->overview.ranks.items[i])->offset_ns;
    alignment.origin_ns = find_origin(model, rank_count, &alignment);
    return alignment;
}

void alignment_free(struct alignment *alignment)
{
    free(alignment->offsets_ns);
}
