#include "reports/timeline/waits/splitting.h"

#include "base/units.h"

enum {
    /* Time for the partner's records of the same moment to come. */
    DELAY_NS = 200 * NS_PER_MS,
    MOST_QUEUED_OPERATIONS = 1 << 17,
};

static void add_split(struct splitter *splitter, const struct actor *actor, uint32_t place,
                      struct wait_split more)
{
    struct wait_states *states = splitter->states;
    struct wait_split *sums[] = {&states->places.items[place].split,
                                 &states->ranks.items[actor->rank->index].split, &states->total};
    TABLE_EACH (sum, sums) {
        (*sum)->seconds += more.seconds;
        (*sum)->waiting += more.waiting;
        (*sum)->transfer += more.transfer;
    }
}

void splitter_count(struct splitter *splitter, const struct actor *actor,
                    const struct call_part *part, bool is_transfer)
{
    double seconds = (double)part->inside_ns / 1e9;
    splitter->states->places.items[part->place].calls++;
    add_split(splitter, actor, part->place,
              (struct wait_split){.seconds = seconds, .transfer = is_transfer ? seconds : 0});
}

/* Until when the operation's partner held its call up; 0 if it did not. */
static int64_t held_until(const struct operation *operation)
{
    int64_t posted_ns = operation->partner.posted_ns + operation->partners_lag_ns;
    if (operation->kind == OPERATION_COLLECTIVE)
        return MIN(posted_ns, operation->own.posted_ns + operation->longest_wait_ns);
    if (operation->partner.resumed_ns && operation->partner.resumed_ns <= operation->ended_ns)
        return operation->partner.resumed_ns;
    /* A send that ends before its receive is posted was buffered. A receive that ends before its
     * send is posted shows the clocks' error. */
    return posted_ns <= operation->ended_ns       ? posted_ns
           : operation->kind == OPERATION_RECEIVE ? operation->ended_ns
                                                  : 0;
}

static int64_t *pair_meeting(struct splitter *splitter, const struct acting_rank *a,
                             const struct acting_rank *b)
{
    uint32_t *number =
        map_at(&splitter->pair_numbers, MIN(a->index, b->index), MAX(a->index, b->index));
    return ARRAY_NUMBERED(splitter->pair_meetings, number, 0);
}

static int64_t last_shared_collective(const struct acting_rank *own,
                                      const struct acting_rank *other)
{
    int64_t time_ns = own->started_ns;
    TABLE_EACH (ours, own->meetings)
        TABLE_EACH (theirs, other->meetings)
            if (ours->communicator == theirs->communicator)
                time_ns = MAX(time_ns, ours->time_ns);
    return time_ns;
}

static void note_meeting(struct acting_rank *rank, struct meeting meeting)
{
    struct meeting *replaced = rank->meetings;
    TABLE_EACH (known, rank->meetings)
        if (replaced->communicator != meeting.communicator &&
            (known->communicator == meeting.communicator || known->time_ns < replaced->time_ns))
            replaced = known;
    *replaced = meeting;
}

static double seconds_before(const struct call_part *part, int64_t time_ns)
{
    double share = time_ns >= part->end_ns     ? 1
                   : time_ns <= part->begin_ns ? 0
                                               : (double)(time_ns - part->begin_ns) /
                                                     (double)(part->end_ns - part->begin_ns);
    return share * (double)part->inside_ns / 1e9;
}

static void add_wait(struct splitter *splitter, const struct mpi_call *call,
                     const struct operation *last, int64_t until_ns, double seconds)
{
    const struct actor *late = last->partner.actor;
    int64_t met_ns = *pair_meeting(splitter, call->actor->rank, late->rank);
    int64_t arrived_ns = until_ns - (int64_t)(seconds * 1e9);
    int64_t since_ns =
        MIN(MAX(met_ns, last_shared_collective(call->actor->rank, late->rank)), arrived_ns);
    struct approach own = {call->actor, since_ns, arrived_ns};
    struct approach partners = {late, since_ns - last->partners_lag_ns,
                                until_ns - last->partners_lag_ns};
    enum wait_kind kind = last->kind == OPERATION_RECEIVE ? LATE_SENDER
                          : last->kind == OPERATION_SEND  ? LATE_RECEIVER
                                                          : LATE_FOR_COLLECTIVE;
    splitter->states->ranks.items[late->rank->index].awaited += seconds;
    for (const struct call_part *part = call->parts; part < call->parts + call->part_count;
         part++) {
        struct wait_place *place = &splitter->states->places.items[part->place];
        double here = seconds_before(part, until_ns);
        place->waiting_by_kind[kind] += here;
        place->main_threads_waiting += call->actor->is_main ? here : 0;
        if (here > 0)
            blame_add(&splitter->blame, part->place, seconds, here / seconds, &own, &partners);
    }
}

static void split(struct splitter *splitter, const struct mpi_call *call)
{
    const struct operation *last = NULL;
    int64_t until_ns = 0;
    bool all_are_known = true, relies_on_clocks = false;
    for (const struct operation *each = call->operations; each; each = each->next_of_call) {
        const struct actor *partner = each->partner.actor;
        all_are_known &= partner != NULL;
        relies_on_clocks |= partner && each->relies_on_clocks;
        if (partner && partner != call->actor && held_until(each) > until_ns)
            until_ns = held_until(last = each);
    }
    double waiting = 0, inside = 0;
    for (const struct call_part *part = call->parts; part < call->parts + call->part_count;
         part++) {
        double here = seconds_before(part, until_ns), all = (double)part->inside_ns / 1e9;
        /* The rest could be a wait for the partner that is not known. */
        add_split(splitter, call->actor, part->place,
                  (struct wait_split){.waiting = here, .transfer = all_are_known ? all - here : 0});
        waiting += here;
        inside += all;
    }
    if (relies_on_clocks)
        splitter->states->doubtful += MIN(inside, (double)splitter->clock_error_ns / 1e9);
    if (last && waiting > 0)
        add_wait(splitter, call, last, until_ns, waiting);
    /* A wait before the window counts for nothing, but the two have still met in it. */
    if (last && until_ns > call->parts[0].begin_ns) {
        int64_t *met_ns = pair_meeting(splitter, call->actor->rank, last->partner.actor->rank);
        *met_ns = MAX(*met_ns, until_ns);
    }
    const struct operation *first = call->operations;
    if (first && first->is_meeting)
        note_meeting(call->actor->rank,
                     (struct meeting){first->communicator, MAX(until_ns, first->own.posted_ns)});
}

/* A call whose partners are still missing when it is due is split once they have been settled. */
static void split_if_ready(struct splitter *splitter, struct mpi_call *call)
{
    if (!call->is_due || call->unsettled)
        return;
    split(splitter, call);
    for (struct operation *next, *each = call->operations; each; each = next) {
        next = each->next_of_call;
        each->call = NULL;
        operation_release(each);
    }
    free(call);
}

static void note_settled(struct operation *operation, void *splitter)
{
    if (!operation->call)
        return;
    operation->call->unsettled--;
    split_if_ready(splitter, operation->call);
}

void splitter_begin(struct splitter *splitter, struct wait_states *states, int64_t clock_error_ns)
{
    *splitter =
        (struct splitter){states, clock_error_ns,
                          .matcher = matcher_new(clock_error_ns >= 0, note_settled, splitter)};
}

void splitter_add(struct splitter *splitter, struct mpi_call *call)
{
    for (struct operation *each = call->operations; each; each = each->next_of_call) {
        each->call = call;
        call->unsettled += !each->is_settled;
        splitter->queued_operations++;
    }
    time_queue_add(&splitter->calls, call->end_ns, call);
}

void splitter_advance(struct splitter *splitter, int64_t time_ns)
{
    while (time_queue_next_ns(&splitter->calls) < time_ns - DELAY_NS ||
           splitter->queued_operations > MOST_QUEUED_OPERATIONS) {
        struct mpi_call *call = time_queue_take(&splitter->calls);
        for (const struct operation *each = call->operations; each; each = each->next_of_call)
            splitter->queued_operations--;
        call->is_due = true;
        split_if_ready(splitter, call);
    }
}

void splitter_end(struct splitter *splitter)
{
    splitter_advance(splitter, INT64_MAX);
    matcher_free(splitter->matcher);
    blame_finish(&splitter->blame, splitter->states);
    free(splitter->calls.items);
    map_free(&splitter->pair_numbers);
    free(splitter->pair_meetings.items);
}
