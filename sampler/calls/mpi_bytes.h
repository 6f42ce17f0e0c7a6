/* How many bytes an MPI call moved, without any MPI's header: handles are passed on as they came,
 * whether they are pointers (Open MPI) or integers (MPICH). */
#pragma once

#include <stdint.h>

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
    MPI_BYTES_SUM_OF_COUNTS,
    MPI_BYTES_COUNT_FOR_EACH,
};

/* A row of MPI_CALLS. */
struct mpi_shape {
    unsigned char bytes;
    short count, type, peer, communicator;
    unsigned char syncs;
};

/* The library's own functions, past any other tool. */
extern struct mpi_queries {
    int (*type_size)(long type, long long *size);
    int (*get_count)(long status, long type, int *count);
    int (*rank)(long communicator, int *rank);
    int (*size)(long communicator, int *size);
    int (*is_inter)(long communicator, int *is_inter);
    int (*remote_size)(long communicator, int *size);
} mpi_queries;

/* Only for a call that has succeeded, so that the arguments that it used are valid. */
uint64_t mpi_bytes(const struct mpi_shape *shape, const long *arguments);
uint64_t mpi_bytes_of(int64_t count, long type);
