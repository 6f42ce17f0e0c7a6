#include "reports/timeline/waits/operations.h"

#include "base/units.h"
#include "reports/timeline/waits/collectives.h"

enum { BUCKETS = 1 << 16, MOST_TICKETS = 1 << 18 };

/* Tells the keys of the things in one table apart. */
enum { OF_REQUEST = OPERATION_COLLECTIVE + 1 };

TAILQ_HEAD(ticket_list, ticket);

struct matcher {
    bool clocks_are_known;
    void (*settled)(struct operation *operation, void *context);
    void *context;
    size_t ticket_count;
    struct ticket_list by_age;
    struct ticket_list buckets[BUCKETS]; /* each in the order of filing */
    operation_list members;              /* scratch */
};

struct matcher *matcher_new(bool clocks_are_known,
                            void (*settled)(struct operation *operation, void *context),
                            void *context)
{
    struct matcher *matcher = xcalloc(1, sizeof *matcher);
    matcher->clocks_are_known = clocks_are_known;
    matcher->settled = settled;
    matcher->context = context;
    TAILQ_INIT(&matcher->by_age);
    TABLE_EACH (bucket, matcher->buckets)
        TAILQ_INIT(bucket);
    return matcher;
}

struct operation *operation_new(enum operation_kind kind, const struct actor *actor,
                                int64_t posted_ns)
{
    struct operation *operation = xmalloc(sizeof *operation);
    *operation = (struct operation){.kind = kind, .own = {actor, posted_ns, 0}, .holders = 1};
    return operation;
}

void operation_release(struct operation *operation)
{
    if (--operation->holders)
        return;
    if (operation->other_end)
        operation->other_end->other_end = NULL;
    free(operation);
}

uint64_t operation_key(const uint64_t *parts, size_t count)
{
    uint64_t hash = count;
    for (size_t i = 0; i < count; i++) {
        hash = (hash ^ parts[i]) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash;
}

/* The oldest with that key; or NULL. */
static struct ticket *find(struct matcher *matcher, uint64_t key)
{
    struct ticket *ticket = TAILQ_FIRST(&matcher->buckets[key % BUCKETS]);
    while (ticket && ticket->key != key)
        ticket = TAILQ_NEXT(ticket, in_bucket);
    return ticket;
}

/* The caller gets the ticket's hold. */
static struct operation *take(struct matcher *matcher, struct ticket *ticket)
{
    TAILQ_REMOVE(&matcher->buckets[ticket->key % BUCKETS], ticket, in_bucket);
    TAILQ_REMOVE(&matcher->by_age, ticket, by_age);
    matcher->ticket_count--;
    return ticket->operation;
}

static void settle_and_release(struct matcher *matcher, struct operation *operation)
{
    operation->is_settled = true;
    matcher->settled(operation, matcher->context);
    operation_release(operation);
}

static void close_collective(struct matcher *matcher, uint64_t key)
{
    matcher->members.count = 0;
    for (struct ticket *ticket; (ticket = find(matcher, key));)
        *ARRAY_ADD(matcher->members) = take(matcher, ticket);
    collective_find_partners(&matcher->members, matcher->clocks_are_known);
    ARRAY_EACH (member, matcher->members)
        settle_and_release(matcher, *member);
}

static void give_up_oldest(struct matcher *matcher)
{
    struct ticket *ticket = TAILQ_FIRST(&matcher->by_age);
    if (ticket == &ticket->operation->for_request)
        operation_release(take(matcher, ticket));
    else if (ticket->operation->kind == OPERATION_COLLECTIVE)
        close_collective(matcher, ticket->key);
    else
        settle_and_release(matcher, take(matcher, ticket));
}

void matcher_free(struct matcher *matcher)
{
    while (matcher->ticket_count)
        give_up_oldest(matcher);
    free(matcher->members.items);
    free(matcher);
}

/* The ticket takes a hold over. */
static void file(struct matcher *matcher, struct operation *operation, struct ticket *ticket,
                 uint64_t key)
{
    if (matcher->ticket_count == MOST_TICKETS)
        give_up_oldest(matcher);
    ticket->key = key;
    ticket->operation = operation;
    TAILQ_INSERT_TAIL(&matcher->buckets[key % BUCKETS], ticket, in_bucket);
    TAILQ_INSERT_TAIL(&matcher->by_age, ticket, by_age);
    matcher->ticket_count++;
}

static uint64_t key_as(const struct operation *operation, unsigned kind)
{
    return operation_key((const uint64_t[]){operation->key, kind}, 2);
}

static bool are_on_one_host(const struct operation *a, const struct operation *b)
{
    return a->own.actor->rank->host == b->own.actor->rank->host;
}

static void introduce(const struct matcher *matcher, struct operation *to, struct operation *other)
{
    to->relies_on_clocks = !are_on_one_host(to, other);
    if (to->relies_on_clocks && !matcher->clocks_are_known)
        return;
    to->partner = other->own;
    to->other_end = other;
}

/* Then its own send is not on the timeline, as after a pause. */
static bool ended_before(const struct operation *receive, const struct operation *send)
{
    return are_on_one_host(receive, send) && receive->ended_ns + NS_PER_MS < send->own.posted_ns;
}

static void add_message(struct matcher *matcher, struct operation *operation)
{
    bool is_send = operation->kind == OPERATION_SEND;
    uint64_t wanted = key_as(operation, is_send ? OPERATION_RECEIVE : OPERATION_SEND);
    struct ticket *ticket;
    operation->holders++;
    while ((ticket = find(matcher, wanted)) && is_send &&
           ended_before(ticket->operation, operation))
        settle_and_release(matcher, take(matcher, ticket));
    if (!ticket) {
        file(matcher, operation, &operation->for_partner, key_as(operation, operation->kind));
        return;
    }
    if (is_send || !ended_before(operation, ticket->operation)) {
        struct operation *other = take(matcher, ticket);
        introduce(matcher, operation, other);
        introduce(matcher, other, operation);
        settle_and_release(matcher, other);
    }
    settle_and_release(matcher, operation);
}

void matcher_add_send(struct matcher *matcher, struct operation *send)
{
    add_message(matcher, send);
}

static void add_member(struct matcher *matcher, struct operation *member)
{
    uint64_t key = key_as(member, OPERATION_COLLECTIVE);
    member->holders++;
    file(matcher, member, &member->for_partner, key);
    if (++find(matcher, key)->operation->arrived >= member->members)
        close_collective(matcher, key);
}

void matcher_complete(struct matcher *matcher, struct operation *operation, int64_t resumed_ns,
                      int64_t ended_ns)
{
    operation->own.resumed_ns = MAX(resumed_ns, operation->own.posted_ns);
    operation->ended_ns = ended_ns;
    if (operation->other_end)
        operation->other_end->partner = operation->own;
    if (operation->kind == OPERATION_RECEIVE)
        add_message(matcher, operation);
    else if (operation->kind == OPERATION_COLLECTIVE)
        add_member(matcher, operation);
}

static uint64_t request_key(const struct acting_rank *rank, uint64_t request)
{
    return operation_key((const uint64_t[]){rank->index, request, OF_REQUEST}, 3);
}

struct operation *matcher_take_request(struct matcher *matcher, const struct acting_rank *rank,
                                       uint64_t request)
{
    struct ticket *ticket = find(matcher, request_key(rank, request));
    return ticket ? take(matcher, ticket) : NULL;
}

void matcher_keep_request(struct matcher *matcher, struct operation *operation, uint64_t request)
{
    /* That one was freed, or had the handle that all sends share which are complete at once. */
    struct operation *earlier = matcher_take_request(matcher, operation->own.actor->rank, request);
    if (earlier)
        operation_release(earlier);
    file(matcher, operation, &operation->for_request,
         request_key(operation->own.actor->rank, request));
}
