/* An operation is one rank's part in a message or a collective. Here each finds its partner.
 *
 * MPI keeps the order of the messages between two ranks that have one communicator and tag, so the
 * nth send of a size there is the nth receive. A collective has one number on all its members. Only
 * what is still unmatched is kept, and of that only so much. */
#pragma once

#include <sys/queue.h>

#include "reports/timeline/waits/actors.h"

enum operation_kind {
    OPERATION_POSTED, /* a request, of which only its completion will tell more */
    OPERATION_SEND,
    OPERATION_RECEIVE,
    OPERATION_COLLECTIVE,
};

/* When a thread got to an operation. */
struct arrival {
    const struct actor *actor;
    int64_t posted_ns;
    /* When it came back into MPI to complete it, since few MPIs move data in between; or 0. */
    int64_t resumed_ns;
};

struct ticket {
    uint64_t key;
    struct operation *operation;
    TAILQ_ENTRY(ticket) in_bucket, by_age;
};

struct operation {
    enum operation_kind kind;
    uint64_t key; /* of its message's channel, or of its collective */
    struct arrival own;
    int64_t ended_ns; /* 0 until it has been completed */
    /* Of a collective. */
    uint32_t communicator;
    uint32_t members; /* that will come */
    bool is_blocking;
    bool is_barrier; /* no member can leave it before all have entered */

    /* Once it is settled. Without a partner's actor, there was none to be found. */
    bool is_settled;
    struct arrival partner;
    int64_t partners_lag_ns; /* to add to the partner's times, where clocks were not relied on */
    int64_t longest_wait_ns; /* of a collective */
    bool relies_on_clocks;   /* of different hosts */
    bool is_meeting;

    struct mpi_call *call; /* that completed it, until that has been split */
    struct operation *next_of_call;

    /* The rest is the matcher's own. */
    unsigned holders;
    uint32_t arrived;
    struct operation *other_end;
    struct ticket for_partner, for_request;
};

struct matcher;

/* `settled` hears of each operation, once. */
struct matcher *matcher_new(bool clocks_are_known,
                            void (*settled)(struct operation *operation, void *context),
                            void *context);
/* Settles what is left. */
void matcher_free(struct matcher *matcher);

/* The caller holds it, until it releases it. */
struct operation *operation_new(enum operation_kind kind, const struct actor *actor,
                                int64_t posted_ns);
void operation_release(struct operation *operation);

uint64_t operation_key(const uint64_t *parts, size_t count);

/* Call this for a send in the order of posting. */
void matcher_add_send(struct matcher *matcher, struct operation *send);
void matcher_complete(struct matcher *matcher, struct operation *operation, int64_t resumed_ns,
                      int64_t ended_ns);

/* These two pass the caller's hold on, and back. NULL for a request that is not known. */
void matcher_keep_request(struct matcher *matcher, struct operation *operation, uint64_t request);
struct operation *matcher_take_request(struct matcher *matcher, const struct acting_rank *rank,
                                       uint64_t request);
