#include "reports/timeline/waits/rank_reader.h"

#include "reports/merge/load.h"
#include "reports/timeline/record_stream.h"
#include "reports/timeline/waits/collectives.h"

enum {
    RECORDS_IN_TURN = 256,
    MOST_CALL_NAMES = 1 << 16,
    LONGEST_TICK_NS = 4 * NS_PER_MS,
    /* A longer call is in the itinerary with its exact time. A shorter one is left to samples. */
    LONG_CALL_NS = NS_PER_MS,
    /* A thread that is back in MPI sooner has hardly left it. */
    BRIEF_GAP_NS = 50 * NS_PER_US,
};

enum call_role {
    ROLE_NONE, /* not MPI's communication */
    ROLE_START,
    ROLE_PLAIN,
    ROLE_POLL, /* unless it completes something, it is part of the next call that does */
    ROLE_SYNC, /* the same, and the collective begins with it */
};

struct call_name {
    uint32_t function;
    enum call_role role;
};

struct read_thread {
    struct actor actor;
    int64_t time_ns;
    int64_t sampled_ns;
    bool calls_mpi;
    uint32_t site; /* of its calls, until the next is given */

    struct call_name open; /* ROLE_NONE outside a call */
    int64_t begin_ns;
    int64_t sync_begin_ns;  /* of the barrier that was added before this call; or 0 */
    int64_t entered_mpi_ns; /* the begin of its latest calls that have only brief gaps */
    int64_t left_mpi_ns;
    operation_list operations; /* that the open call completes, as far as is known */
    bool last_may_be_request;
    bool has_started_request;
    int64_t completed_posted_ns; /* of the request whose receive may come next; or 0 */
    struct call_part polls[MOST_CALL_PARTS - 1];
    unsigned poll_count;
};

struct rank_reader {
    struct reading *reading;
    struct acting_rank rank;
    struct rank_stacks stacks;
    struct record_stream stream;
    double stated_bytes;
    bool has_thinned;
    int64_t origin_ns;
    int64_t start_ns;
    int64_t reached_ns;
    uint32_t main_id;
    struct read_thread *thread;
    ARRAY(struct read_thread *) threads;
    struct map thread_numbers;
    ARRAY(struct call_name) call_names;
    struct map call_numbers;
};

static void select_thread(struct rank_reader *reader, uint32_t id)
{
    uint32_t *number = map_at(&reader->thread_numbers, 0, id);
    if (!*number) {
        struct read_thread *thread = *ARRAY_ADD(reader->threads) = xcalloc(1, sizeof *thread);
        thread->actor = (struct actor){&reader->rank, .is_main = id == reader->main_id};
        *number = reader->threads.count;
    }
    reader->thread = reader->threads.items[*number - 1];
}

struct rank_reader *rank_reader_new(struct reading *reading, uint32_t index, uint32_t host,
                                    int64_t origin_ns)
{
    struct rank_reader *reader = xmalloc(sizeof *reader);
    struct profile profile = {0};
    unsigned rank = reading->ranks.items[index];
    if (error_discard(load_rank_file(reading->model, rank, &profile)))
        profile_free(&profile);
    int64_t period_ns = (int64_t)(1e9 / MAX(fact_number(profile.facts, "frequency"), 1));
    *reader = (struct rank_reader){reading,
                                   {rank, index, host, .sample_ns = period_ns},
                                   rank_stacks_new(&reading->places, &profile),
                                   profile.facts ? record_stream_open(reading->model->folder, rank)
                                                 : (struct record_stream){0},
                                   fact_number(json_object_get(profile.facts, "timeline"), "bytes"),
                                   .origin_ns = origin_ns};
    ARRAY_EACH (thread, profile.threads)
        if (thread->flags & THREAD_MAIN)
            reader->main_id = thread->order;
    select_thread(reader, reader->main_id);
    profile_free(&profile);
    return reader;
}

static void read_thread(struct rank_reader *reader)
{
    uint64_t value = next_field(&reader->stream);
    select_thread(reader, value >> 1);
    if (value & 1) {
        reader->thread->time_ns = reader->start_ns;
        reader->thread->site = 0;
    }
}

static void read_clock(struct rank_reader *reader)
{
    int64_t start_ns = next_start_date(&reader->stream) - reader->origin_ns;
    reader->start_ns = MIN(MAX(start_ns, 0), LATEST_NS);
}

static void read_node(struct rank_reader *reader)
{
    struct record_stream *stream = &reader->stream;
    uint64_t distance = next_field(stream), module = next_field(stream);
    uint64_t address = next_field(stream);
    stream->fields.failed |= !rank_stacks_add(&reader->stacks, distance, module, address);
}

static bool keeps_history(const struct read_thread *thread)
{
    return thread->calls_mpi || thread->actor.is_main;
}

static uint32_t place_of_open_call(struct rank_reader *reader)
{
    return place_number(&reader->reading->places, reader->thread->open.function,
                        reader->thread->site);
}

/* A sample stands for the time since the last, unless that is more than either clock explains. */
static void read_sample(struct rank_reader *reader)
{
    struct read_thread *thread = reader->thread;
    int64_t gap_ns = thread->time_ns - thread->sampled_ns, period_ns = reader->rank.sample_ns;
    int64_t weight_ns = gap_ns <= MAX(period_ns, LONGEST_TICK_NS) / 4 * 5 ? gap_ns : period_ns;
    thread->sampled_ns = thread->time_ns;
    if (!keeps_history(thread))
        return;
    uint32_t place = thread->open.role >= ROLE_PLAIN
                         ? place_of_open_call(reader)
                         : place_of_sample(&reader->reading->places, &reader->stacks,
                                           next_field(&reader->stream));
    itinerary_add(&thread->actor.itinerary, (struct visit){thread->time_ns, thread->time_ns,
                                                           (float)MAX(weight_ns, 0), place});
}

static void read_blocked(struct rank_reader *reader)
{
    const struct wait_states *states = reader->reading->places.states;
    int64_t end_ns = reader->start_ns + next_duration(&reader->stream, NS_PER_US);
    uint64_t node = next_field(&reader->stream);
    int64_t length_ns = next_duration(&reader->stream, NS_PER_US);
    if (!keeps_history(reader->thread))
        return;
    uint32_t place = place_of_sample(&reader->reading->places, &reader->stacks, node);
    /* The call that it lies in has that time already. */
    if (!function_is_mpi(model_function(states->names, states->places.items[place].function)))
        itinerary_add(&reader->thread->actor.itinerary,
                      (struct visit){end_ns - length_ns, end_ns, (float)length_ns, place});
}

static enum call_role role_of(const char *name)
{
    if (starts_with(name, "MPI_Init") || strcmp(name, "MPI_Session_init") == 0)
        return ROLE_START;
    if (starts_with(name, "MPI_File_") || strcasestr(name, "finalize"))
        return ROLE_NONE;
    if (strstr(name, "(sync)"))
        return ROLE_SYNC;
    return starts_with(name, "MPI_Test") || strcasestr(name, "probe") ? ROLE_POLL : ROLE_PLAIN;
}

static void read_call_name(struct rank_reader *reader)
{
    uint32_t *number =
        map_at(&reader->call_numbers, 0, next_field(&reader->stream) % MOST_CALL_NAMES);
    uint64_t group = next_field(&reader->stream);
    AUTO_FREE char *name = read_text(&reader->stream.fields);
    struct catalog *catalog = &reader->reading->places.states->names->catalog;
    if (group == CALLS_MPI)
        *ARRAY_NUMBERED(reader->call_names, number, 0) =
            (struct call_name){catalog_wrapped_function(catalog, name, CALLS_MPI), role_of(name)};
}

static struct call_name next_call(struct rank_reader *reader)
{
    uint32_t number =
        map_get(&reader->call_numbers, 0, next_field(&reader->stream) % MOST_CALL_NAMES);
    return number ? reader->call_names.items[number - 1] : (struct call_name){0};
}

/* Without room, the oldest place's time stays unsplit. */
static void add_poll(struct read_thread *thread, struct call_part part)
{
    for (struct call_part *poll = thread->polls; poll < thread->polls + thread->poll_count; poll++)
        if (poll->place == part.place) {
            poll->end_ns = part.end_ns;
            poll->inside_ns += part.inside_ns;
            return;
        }
    if (thread->poll_count == COUNT_OF(thread->polls))
        memmove(thread->polls, thread->polls + 1, --thread->poll_count * sizeof part);
    thread->polls[thread->poll_count++] = part;
}

static void hand_over_call(struct rank_reader *reader, struct call_part part)
{
    struct read_thread *thread = reader->thread;
    struct splitter *splitter = &reader->reading->splitter;
    struct mpi_call *call = xmalloc(sizeof *call);
    *call = (struct mpi_call){&thread->actor, .part_count = thread->poll_count + 1,
                              .end_ns = part.end_ns};
    memcpy(call->parts, thread->polls, sizeof thread->polls);
    call->parts[thread->poll_count] = part;
    ARRAY_EACH (operation, thread->operations) {
        (*operation)->next_of_call = call->operations;
        call->operations = *operation;
    }
    splitter_add(splitter, call);
    ARRAY_EACH (operation, thread->operations)
        matcher_complete(splitter->matcher, *operation, thread->entered_mpi_ns, part.end_ns);
    thread->operations.count = thread->poll_count = 0;
}

static void add_ended_call(struct rank_reader *reader)
{
    struct read_thread *thread = reader->thread;
    struct reading *reading = reader->reading;
    int64_t length_ns = MAX(thread->time_ns - thread->begin_ns, 0);
    bool counts = thread->time_ns >= reading->from_ns && thread->time_ns < reading->to_ns;
    struct call_part part = {place_of_open_call(reader), thread->begin_ns, thread->time_ns,
                             counts ? length_ns : 0};
    bool polls = thread->open.role >= ROLE_POLL && !thread->operations.count;
    if (length_ns >= LONG_CALL_NS) {
        itinerary_drop_samples(&thread->actor.itinerary, part.begin_ns);
        itinerary_add(&thread->actor.itinerary,
                      (struct visit){part.begin_ns, part.end_ns, (float)length_ns, part.place});
    }
    if (counts)
        splitter_count(&reading->splitter, &thread->actor, &part,
                       thread->has_started_request && !polls && !thread->operations.count);
    if (polls)
        add_poll(thread, part);
    else if (thread->operations.count)
        hand_over_call(reader, part);
}

static void end_call(struct rank_reader *reader)
{
    struct read_thread *thread = reader->thread;
    if (thread->open.role == ROLE_START)
        reader->rank.started_ns = thread->time_ns;
    else
        add_ended_call(reader);
    thread->sync_begin_ns = thread->open.role == ROLE_SYNC ? thread->begin_ns : 0;
    thread->left_mpi_ns = thread->time_ns;
    thread->open.role = ROLE_NONE;
}

static void read_call(struct rank_reader *reader)
{
    struct read_thread *thread = reader->thread;
    struct call_name name = next_call(reader);
    if (name.role && thread->open.role)
        end_call(reader);
    if (!name.role || reader->stream.kind == TRACE_CALL_END)
        return;
    thread->calls_mpi = true;
    thread->open = name;
    thread->begin_ns = thread->time_ns;
    if (thread->time_ns - thread->left_mpi_ns > BRIEF_GAP_NS)
        thread->entered_mpi_ns = thread->time_ns;
    thread->last_may_be_request = thread->has_started_request = false;
    thread->completed_posted_ns = 0;
}

static void read_caller(struct rank_reader *reader)
{
    reader->thread->site =
        site_of_caller(&reader->reading->places, &reader->stacks, next_field(&reader->stream));
}

static struct operation *add_operation(struct read_thread *thread, enum operation_kind kind,
                                       int64_t posted_ns)
{
    thread->last_may_be_request = kind != OPERATION_RECEIVE;
    return *ARRAY_ADD(thread->operations) =
               operation_new(kind, &thread->actor, posted_ns ? posted_ns : thread->begin_ns);
}

static void read_message(struct rank_reader *reader)
{
    struct read_thread *thread = reader->thread;
    bool is_sent = reader->stream.kind == TRACE_SEND;
    uint64_t channel[] = {reader->rank.rank, reader->rank.rank, 0, 0, 0};
    channel[is_sent] = next_field(&reader->stream);
    for (size_t field = 2; field < COUNT_OF(channel); field++)
        channel[field] = next_field(&reader->stream);
    struct operation *operation =
        is_sent ? add_operation(thread, OPERATION_SEND, 0)
                : add_operation(thread, OPERATION_RECEIVE, thread->completed_posted_ns);
    operation->key = operation_key(channel, COUNT_OF(channel));
    thread->completed_posted_ns = 0;
    if (is_sent)
        matcher_add_send(reader->reading->splitter.matcher, operation);
}

static void read_collective(struct rank_reader *reader)
{
    struct operation *member =
        add_operation(reader->thread, OPERATION_COLLECTIVE, reader->thread->sync_begin_ns);
    member->communicator = next_field(&reader->stream);
    uint64_t number = next_field(&reader->stream);
    member->key = operation_key((const uint64_t[]){member->communicator, number}, 2);
    member->is_barrier = next_field(&reader->stream) || reader->thread->sync_begin_ns;
    uint64_t size = next_field(&reader->stream);
    /* One rank alone cannot tell what it waited for. */
    member->members = MIN(size, MAX(reader->reading->ranks.count, 2));
    member->is_blocking = true;
}

static void read_request(struct rank_reader *reader)
{
    struct read_thread *thread = reader->thread;
    struct operation *operation =
        thread->last_may_be_request
            ? thread->operations.items[--thread->operations.count]
            : operation_new(OPERATION_POSTED, &thread->actor, thread->begin_ns);
    operation->is_blocking = thread->last_may_be_request = false;
    thread->has_started_request = true;
    matcher_keep_request(reader->reading->splitter.matcher, operation, next_field(&reader->stream));
}

static void read_completion(struct rank_reader *reader)
{
    struct read_thread *thread = reader->thread;
    struct operation *operation = matcher_take_request(reader->reading->splitter.matcher,
                                                       &reader->rank, next_field(&reader->stream));
    bool is_posted = operation && operation->kind == OPERATION_POSTED;
    thread->last_may_be_request = false;
    thread->completed_posted_ns = is_posted ? operation->own.posted_ns : 0;
    if (is_posted)
        operation_release(operation);
    else if (operation)
        *ARRAY_ADD(thread->operations) = operation;
}

static void read_thinning(struct rank_reader *reader)
{
    reader->has_thinned = true;
}

static void read_record(struct rank_reader *reader)
{
    static const struct {
        void (*read)(struct rank_reader *);
        bool is_inside_call;
    } kinds[] = {
        [TRACE_THREAD] = {read_thread, false},
        [TRACE_CLOCK] = {read_clock, false},
        [TRACE_NODE] = {read_node, false},
        [TRACE_SAMPLE] = {read_sample, false},
        [TRACE_BLOCKED] = {read_blocked, false},
        [TRACE_CALL_NAME] = {read_call_name, false},
        [TRACE_CALL_BEGIN] = {read_call, false},
        [TRACE_CALL_END] = {read_call, false},
        [TRACE_CALLER] = {read_caller, false},
        [TRACE_THINNING] = {read_thinning, false},
        [TRACE_SEND] = {read_message, true},
        [TRACE_RECEIVE] = {read_message, true},
        [TRACE_REQUEST] = {read_request, true},
        [TRACE_COMPLETION] = {read_completion, true},
        [TRACE_COLLECTIVE] = {read_collective, true},
    };
    uint64_t kind = reader->stream.kind;
    int64_t time_ns = reader->thread->time_ns + next_step(&reader->stream);
    reader->thread->time_ns = MIN(time_ns, 2 * LATEST_NS);
    reader->reached_ns = MAX(reader->reached_ns, reader->thread->time_ns);
    if (kind < COUNT_OF(kinds) && kinds[kind].read &&
        (!kinds[kind].is_inside_call || reader->thread->open.role >= ROLE_PLAIN))
        kinds[kind].read(reader);
}

int64_t rank_reader_advance(struct rank_reader *reader, int64_t until_ns)
{
    for (int left = RECORDS_IN_TURN; left && reader->reached_ns <= until_ns; left--) {
        /* A timeline that has thinned has no more calls. */
        if (reader->has_thinned || !record_stream_next(&reader->stream))
            return -1;
        read_record(reader);
    }
    return reader->reached_ns;
}

bool rank_reader_was_whole(const struct rank_reader *reader)
{
    return reader->has_thinned || (!reader->stream.fields.failed &&
                                   (double)reader->stream.usable_bytes >= reader->stated_bytes);
}

void rank_reader_free(struct rank_reader *reader)
{
    ARRAY_EACH (thread, reader->threads) {
        ARRAY_EACH (operation, (*thread)->operations)
            operation_release(*operation);
        free((*thread)->operations.items);
        free((*thread)->actor.itinerary.visits.items);
        free(*thread);
    }
    free(reader->threads.items);
    map_free(&reader->thread_numbers);
    free(reader->call_names.items);
    map_free(&reader->call_numbers);
    record_stream_close(&reader->stream);
    rank_stacks_free(&reader->stacks);
    free(reader);
}
