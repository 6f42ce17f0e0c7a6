#include "sampler/calls/mpi_bytes.h"

#include "base/table.h"

/* With a count of 0 the datatype need not be valid. */
static uint64_t bytes_of(const struct mpi_abi *abi, int64_t count, long type)
{
    long long size = 0;
    if (count <= 0 || mpi_is_null_type(abi, type) || abi->mpi->Type_size_x(type, &size) != 0)
        return 0;
    return size > 0 ? (uint64_t)count * size : 0;
}

uint64_t mpi_bytes_received(const struct mpi_abi *abi, long status)
{
    long long bytes = 0;
    return status && abi->mpi->Get_elements_x(status, mpi_byte(abi), &bytes) == 0 && bytes > 0
               ? bytes
               : 0;
}

typedef int communicator_query(long communicator, int *answer);

static int ask(communicator_query *query, const struct mpi_call *call)
{
    int answer = 0;
    long communicator = call->arguments[call->shape->communicator];
    return !mpi_is_null_communicator(call->abi, communicator) && query(communicator, &answer) == 0
               ? answer
               : 0;
}

static int partners(const struct mpi_call *call)
{
    return ask(ask(call->abi->mpi->Comm_test_inter, call) ? call->abi->mpi->Comm_remote_size
                                                          : call->abi->mpi->Comm_size,
               call);
}

/* Those that this rank sends to, in a communicator with a topology. */
static int neighbors(const struct mpi_call *call)
{
    const struct mpi_library *mpi = call->abi->mpi;
    long communicator = call->arguments[call->shape->communicator];
    int kind = mpi->Topo_test ? ask(mpi->Topo_test, call) : 0, count = 0, unused;
    if (kind == call->abi->cartesian && mpi->Cartdim_get)
        return 2 * ask(mpi->Cartdim_get, call);
    if (kind == call->abi->graph && mpi->Graph_neighbors_count)
        mpi->Graph_neighbors_count(communicator, ask(mpi->Comm_rank, call), &count);
    else if (kind == MAX(call->abi->cartesian, call->abi->graph) + 1 &&
             mpi->Dist_graph_neighbors_count)
        mpi->Dist_graph_neighbors_count(communicator, &unused, &count, &unused);
    return count;
}

/* `count` and `type` are positions of arguments, here and below. */
static uint64_t plain(const struct mpi_call *call, int count, int type)
{
    long given = count == NO ? 1 : call->arguments[count];
    return bytes_of(call->abi, call->has_large_counts ? given : (int)given, call->arguments[type]);
}

static int64_t count_at(const struct mpi_call *call, long list, int index)
{
    return call->has_large_counts ? ((const int64_t *)list)[index] : ((const int *)list)[index];
}

static uint64_t listed(const struct mpi_call *call, int counts, int type, int first, int length)
{
    long list = call->arguments[counts];
    int64_t sum = 0;
    for (int i = first; list && i < first + length; i++)
        sum += count_at(call, list, i);
    return bytes_of(call->abi, sum, call->arguments[type]);
}

static uint64_t listed_with_types(const struct mpi_call *call, int counts, int types, int length)
{
    const long *a = call->arguments;
    uint64_t sum = 0;
    for (int i = 0; a[counts] && a[types] && i < length; i++)
        sum += bytes_of(call->abi, count_at(call, a[counts], i),
                        mpi_handle_at(call->abi, a[types], i));
    return sum;
}

static uint64_t own_of_listed(const struct mpi_call *call, int counts, int type)
{
    return listed(call, counts, type, ask(call->abi->mpi->Comm_rank, call), 1);
}

static bool is_in_place(const struct mpi_call *call, int buffer)
{
    return call->arguments[buffer] == call->abi->in_place;
}

/* The root of a gather or a scatter on an intercommunicator has no part of its own. */
static bool takes_part(const struct mpi_call *call)
{
    int peer = call->shape->peer == NO ? 0 : (int)call->arguments[call->shape->peer];
    return !mpi_is_no_process(call->abi, peer) &&
           (peer != call->abi->root || call->shape->bytes == MPI_BYTES_PLAIN);
}

/* This rank's own part: what it sends, or for a scatter or a receive what it gets. With
 * MPI_IN_PLACE one pair of count and datatype is junk, and the other describes that part. */
uint64_t mpi_bytes(const struct mpi_call *call)
{
    int count = call->shape->count, type = call->shape->type;
    switch (takes_part(call) ? call->shape->bytes : MPI_BYTES_NONE) {
    case MPI_BYTES_PLAIN:
        return plain(call, count, type);
    case MPI_BYTES_RECEIVED:
        return mpi_bytes_received(call->abi, call->arguments[MPI_RECV_STATUS]);
    case MPI_BYTES_GATHER:
        return is_in_place(call, 0) ? plain(call, 4, 5) : plain(call, count, type);
    case MPI_BYTES_GATHERV:
        return is_in_place(call, 0) ? own_of_listed(call, 4, 6) : plain(call, count, type);
    case MPI_BYTES_SCATTER:
        return is_in_place(call, 3) ? plain(call, 1, 2) : plain(call, count, type);
    case MPI_BYTES_SCATTERV:
        return is_in_place(call, 4) ? own_of_listed(call, 1, 3) : plain(call, count, type);
    case MPI_BYTES_ALLTOALL:
        return partners(call) *
               (is_in_place(call, 0) ? plain(call, 4, 5) : plain(call, count, type));
    case MPI_BYTES_ALLTOALLV:
        return is_in_place(call, 0) ? listed(call, 5, 7, 0, partners(call))
                                    : listed(call, count, type, 0, partners(call));
    case MPI_BYTES_ALLTOALLW:
        return is_in_place(call, 0) ? listed_with_types(call, 5, 7, partners(call))
                                    : listed_with_types(call, count, type, partners(call));
    case MPI_BYTES_NEIGHBOR_V:
        return listed(call, count, type, 0, neighbors(call));
    case MPI_BYTES_NEIGHBOR_W:
        return listed_with_types(call, count, type, neighbors(call));
    case MPI_BYTES_PARTITIONS:
        return bytes_of(call->abi, (int)call->arguments[1] * call->arguments[count],
                        call->arguments[type]);
    case MPI_BYTES_SUM_OF_COUNTS:
        return listed(call, count, type, 0, ask(call->abi->mpi->Comm_size, call));
    case MPI_BYTES_COUNT_FOR_EACH:
        return ask(call->abi->mpi->Comm_size, call) * plain(call, count, type);
    default:
        return 0;
    }
}
