/* How many bytes an MPI call moved. All of this is only for a call that has succeeded: a question
 * about a bad handle goes to another error handler than the call's own, and may end the job.
 * MPICH 5 also reports success after a handler of the program's has returned, so null handles and
 * pointers are still looked for. */
#pragma once

#include "sampler/calls/mpi_abi.h"
#include "shm/call_table.h"

enum { MPI_MOST_ARGUMENTS = 13, MPI_RECV_STATUS = 6, NO = -1 };

enum mpi_bytes_kind {
    MPI_BYTES_NONE,
    MPI_BYTES_PLAIN,
    MPI_BYTES_RECEIVED,
    MPI_BYTES_GATHER,
    MPI_BYTES_GATHERV,
    MPI_BYTES_SCATTER,
    MPI_BYTES_SCATTERV,
    MPI_BYTES_ALLTOALL,
    MPI_BYTES_ALLTOALLV,
    MPI_BYTES_ALLTOALLW,
    MPI_BYTES_NEIGHBOR_V,
    MPI_BYTES_NEIGHBOR_W,
    MPI_BYTES_PARTITIONS,
    MPI_BYTES_SUM_OF_COUNTS,
    MPI_BYTES_COUNT_FOR_EACH,
};

/* A row of MPI_CALLS. */
struct mpi_shape {
    unsigned char bytes;
    short count, type, peer, communicator;
    unsigned char syncs;
};

struct mpi_call {
    enum call_id id;
    const struct mpi_shape *shape;
    const struct mpi_abi *abi; /* NULL if it is unknown; then no argument may be looked at */
    bool has_large_counts;     /* the form whose name ends in _c */
    int (*original)(long, long, long, long, long, long, long, long, long, long, long, long, long);
    long *arguments;
};

uint64_t mpi_bytes(const struct mpi_call *call);
uint64_t mpi_bytes_received(const struct mpi_abi *abi, long status);
