/* Point-to-point messages for the timeline, with their peers as ranks of the whole job. Only for
 * calls whose ABI is known. */
#pragma once

#include "sampler/calls/mpi_bytes.h"
#include "sampler/calls/wrappers.h"

enum { MOST_FOLLOWED_REQUESTS = 512 };

/* What a call is about to overwrite or leave out. */
struct message_watch {
    int64_t start_ns;
    long given_status;
    int request_count;
    struct watched_request {
        long handle;
        struct pending *receive; /* NULL for other requests, and once it has completed */
    } requests[MOST_FOLLOWED_REQUESTS];
    _Alignas(8) char statuses[MOST_FOLLOWED_REQUESTS * MPI_LARGEST_STATUS];
};

void messages_before_call(const struct mpi_call *call, struct message_watch *watch);
void messages_after_call(struct thread *thread, const struct mpi_call *call, int error,
                         struct message_watch *watch);

/* Lets go of the receives under way. MPICH refuses to end a session whose groups are held. */
void messages_forget_all(void);
