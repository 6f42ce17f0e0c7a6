/* Point-to-point messages for the timeline, with their peers as ranks of the whole job. Only for
 * calls whose ABI is known. */
#pragma once

#include "sampler/calls/mpi_bytes.h"
#include "sampler/calls/wrappers.h"

enum { REQUESTS_ON_STACK = 512 };

struct watched_request {
    long handle;
    struct pending *receive; /* NULL for other requests, and once it has completed */
};

/* What a call is about to overwrite or leave out. */
struct message_watch {
    int64_t start_ns;
    long given_status;
    int request_count;
    struct watched_request *requests; /* with room for their statuses behind them */
    size_t mapped_bytes;              /* if they are too many for the stack */
    _Alignas(
        8) char room[REQUESTS_ON_STACK * (sizeof(struct watched_request) + MPI_LARGEST_STATUS)];
};

void messages_before_call(const struct mpi_call *call, struct message_watch *watch);
void messages_after_call(struct thread *thread, const struct mpi_call *call, int error,
                         struct message_watch *watch);

/* Notes that the open call started or completed the request whose mpi_key() is `key`. */
void messages_add_request(struct thread *thread, enum trace_record kind, uint64_t key);

/* Lets go of the receives under way. MPICH refuses to end a session whose groups are held. */
void messages_forget_all(void);
