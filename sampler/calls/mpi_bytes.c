#include "sampler/calls/mpi_bytes.h"

#include <stdbool.h>

struct mpi_queries mpi_queries;

/* Open MPI's constant, and MPICH's. Neither can be a buffer. */
static bool is_in_place(long buffer)
{
    return buffer == 1 || buffer == -1;
}

/* With a count of 0 the datatype need not be valid. */
uint64_t mpi_bytes_of(int64_t count, long type)
{
    long long size = 0;
    return count > 0 && mpi_queries.type_size && mpi_queries.type_size(type, &size) == 0 && size > 0
               ? (uint64_t)count * size
               : 0;
}

static int ask(int (*query)(long, int *), long communicator)
{
    int answer = 0;
    return query && query(communicator, &answer) == 0 ? answer : 0;
}

static int partners(long communicator)
{
    return ask(ask(mpi_queries.is_inter, communicator) ? mpi_queries.remote_size : mpi_queries.size,
               communicator);
}

static int64_t sum_of(long counts, int length)
{
    int64_t sum = 0;
    for (int i = 0; i < length; i++)
        sum += ((const int *)counts)[i];
    return sum;
}

static int own_count(long counts, long communicator)
{
    return ((const int *)counts)[ask(mpi_queries.rank, communicator)];
}

/* This rank's own part: what it sends, or for a scatter or a receive what it gets. With
 * MPI_IN_PLACE one pair of count and datatype is junk, and the other describes that part. */
uint64_t mpi_bytes(const struct mpi_shape *shape, const long *a)
{
    /* MPI_PROC_NULL and MPI_ROOT are negative. */
    if (shape->peer != NO && (int)a[shape->peer] < 0)
        return 0;
    long communicator = shape->communicator == NO ? 0 : a[shape->communicator];
    long type = a[shape->type];
    int count = shape->count == NO ? 1 : (int)a[shape->count];
    switch (shape->bytes) {
    case MPI_BYTES_PLAIN:
        return mpi_bytes_of(count, type);
    case MPI_BYTES_RECEIVED:
        if (count > 0 && mpi_queries.get_count)
            mpi_queries.get_count(a[MPI_RECV_STATUS], type, &count);
        return mpi_bytes_of(count, type);
    case MPI_BYTES_GATHER:
        return is_in_place(a[0]) ? mpi_bytes_of((int)a[4], a[5]) : mpi_bytes_of(count, type);
    case MPI_BYTES_GATHERV:
        return is_in_place(a[0]) ? mpi_bytes_of(own_count(a[4], communicator), a[6])
                                 : mpi_bytes_of(count, type);
    case MPI_BYTES_SCATTER:
        return is_in_place(a[3]) ? mpi_bytes_of((int)a[1], a[2]) : mpi_bytes_of(count, type);
    case MPI_BYTES_SCATTERV:
        return is_in_place(a[4]) ? mpi_bytes_of(own_count(a[1], communicator), a[3])
                                 : mpi_bytes_of(count, type);
    case MPI_BYTES_ALLTOALL:
        return partners(communicator) *
               (is_in_place(a[0]) ? mpi_bytes_of((int)a[4], a[5]) : mpi_bytes_of(count, type));
    case MPI_BYTES_ALLTOALLV:
        return is_in_place(a[0]) ? mpi_bytes_of(sum_of(a[5], partners(communicator)), a[7])
                                 : mpi_bytes_of(sum_of(a[1], partners(communicator)), type);
    case MPI_BYTES_SUM_OF_COUNTS:
        return mpi_bytes_of(sum_of(a[shape->count], ask(mpi_queries.size, communicator)), type);
    case MPI_BYTES_COUNT_FOR_EACH:
        return ask(mpi_queries.size, communicator) * mpi_bytes_of(count, type);
    default:
        return 0;
    }
}
