#include "sampler/calls/mpi_bytes.h"

/* With a count of 0 the datatype need not be valid. */
static uint64_t bytes_of(const struct mpi_abi *abi, int64_t count, long type)
{
    long long size = 0;
    if (count <= 0 || mpi_is_null_type(abi, type) || mpi.Type_size_x(type, &size) != 0)
        return 0;
    return size > 0 ? (uint64_t)count * size : 0;
}

uint64_t mpi_bytes_received(const struct mpi_abi *abi, long status)
{
    long long bytes = 0;
    return status && mpi.Get_elements_x(status, mpi_byte(abi), &bytes) == 0 && bytes > 0 ? bytes
                                                                                         : 0;
}

typedef int communicator_query(long communicator, int *answer);
#define COMM_RANK ((communicator_query *)mpi.wrapped[CALL_MPI_Comm_rank][AS_PMPI])
#define COMM_SIZE ((communicator_query *)mpi.wrapped[CALL_MPI_Comm_size][AS_PMPI])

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
    return ask(ask(mpi.Comm_test_inter, call) ? mpi.Comm_remote_size : COMM_SIZE, call);
}

/* `count` and `type` are positions of arguments, here and below. */
static uint64_t plain(const struct mpi_call *call, int count, int type)
{
    long given = count == NO ? 1 : call->arguments[count];
    return bytes_of(call->abi, call->has_large_counts ? given : (int)given, call->arguments[type]);
}

static uint64_t listed(const struct mpi_call *call, int counts, int type, int first, int length)
{
    long list = call->arguments[counts];
    int64_t sum = 0;
    for (int i = first; list && i < first + length; i++)
        sum += call->has_large_counts ? ((const int64_t *)list)[i] : ((const int *)list)[i];
    return bytes_of(call->abi, sum, call->arguments[type]);
}

static uint64_t own_of_listed(const struct mpi_call *call, int counts, int type)
{
    return listed(call, counts, type, ask(COMM_RANK, call), 1);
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
    case MPI_BYTES_SUM_OF_COUNTS:
        return listed(call, count, type, 0, ask(COMM_SIZE, call));
    case MPI_BYTES_COUNT_FOR_EACH:
        return ask(COMM_SIZE, call) * plain(call, count, type);
    default:
        return 0;
    }
}
