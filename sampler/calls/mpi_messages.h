/* Point-to-point messages for the timeline, with their peers as ranks of MPI_COMM_WORLD. */
#pragma once

#include "sampler/calls/wrappers.h"

enum { MPI_STATUS_BYTES = 24, MOST_FOLLOWED_REQUESTS = 512 };

extern struct mpi_message_queries {
    void *open_mpi_world; /* NULL for MPICH and its kin */
    long (*communicator_of_fortran)(int handle);
    int (*group_of)(long communicator, long *group);
    int (*remote_group_of)(long communicator, long *group);
    int (*translate)(long from, int count, const int *ranks, long to, int *results);
    int (*free_group)(long *group);
} mpi_message_queries;

/* What a call is about to overwrite or leave out. */
struct message_watch {
    int status_argument; /* where the program's own argument goes back to; or -1 */
    long given_status;
    int request_count;
    long requests[MOST_FOLLOWED_REQUESTS];
    _Alignas(8) char statuses[MOST_FOLLOWED_REQUESTS * MPI_STATUS_BYTES];
};

void messages_before_call(struct thread *thread, enum call_id id, long *arguments,
                          struct message_watch *watch);
void messages_after_call(struct thread *thread, enum call_id id, long *arguments, int error,
                         const struct message_watch *watch);
