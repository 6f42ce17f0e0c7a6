/* Three ranks use communicators that are hard to tell apart. A message's tag names its own. */
#include "../burn.h"
#include "mpi_start.h"

enum { ON_WORLD = 1, ON_FIRST_COPY, ON_SECOND_COPY, ON_PAIR, ON_BRIDGE, ON_LATER_COPY };

static int rank;

/* From rank 0 to rank 1, whose numbers there are `from` and `to`. */
static void pass(MPI_Comm communicator, int tag, int from, int to)
{
    if (rank == 0)
        MPI_Send(&tag, 1, MPI_INT, to, tag, communicator);
    if (rank == 1)
        MPI_Recv(&tag, 1, MPI_INT, from, tag, communicator, MPI_STATUS_IGNORE);
}

/* Only their communicators tell that the second to be sent is the first to be received. */
static void overtake(MPI_Comm first, MPI_Comm second)
{
    int values[2] = {0};
    MPI_Request requests[2];
    if (rank == 0) {
        MPI_Isend(&values[0], 1, MPI_INT, 1, 0, first, &requests[0]);
        MPI_Isend(&values[1], 1, MPI_INT, 1, 0, second, &requests[1]);
        MPI_Waitall(2, requests, (MPI_Status[2]){0});
    } else if (rank == 1) {
        MPI_Recv(&values[1], 1, MPI_INT, 0, 0, second, MPI_STATUS_IGNORE);
        MPI_Irecv(&values[0], 1, MPI_INT, 0, 0, first, &requests[0]);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    }
}

int main(void)
{
    MPI_Comm pair, first, second, side, bridge;
    start_mpi();
    MPI_Comm_rank(world, &rank);
    /* Rank 2 has no part in it, so the ranks have made different numbers of communicators. */
    MPI_Comm_split(world, rank < 2 ? 0 : MPI_UNDEFINED, -rank, &pair);
    MPI_Comm_dup(world, &first);
    MPI_Comm_dup(world, &second);
    MPI_Comm_split(world, rank > 0, rank, &side);
    MPI_Intercomm_create(side, 0, world, rank == 0, 99, &bridge);
    pass(world, ON_WORLD, 0, 1);
    pass(first, ON_FIRST_COPY, 0, 1);
    pass(second, ON_SECOND_COPY, 0, 1);
    pass(pair, ON_PAIR, 1, 0);
    pass(bridge, ON_BRIDGE, 0, 0);
    overtake(first, second);
    for (int step = 0, sum = 0; step < 5; step++) {
        if (rank < 2)
            MPI_Bcast(&sum, 1, MPI_INT, 0, pair);
        MPI_Allreduce(&step, &sum, 1, MPI_INT, MPI_SUM, second);
    }
    /* The new one is likely to get the old one's handle. */
    MPI_Comm_free(&second);
    MPI_Comm_dup(world, &second);
    pass(second, ON_LATER_COPY, 0, 1);
    MPI_Barrier(second);
    end_mpi();
    return 0;
}
