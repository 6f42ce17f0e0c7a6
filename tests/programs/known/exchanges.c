/* Three ranks send messages by every route. Each message has its own tag, and as many bytes. */
#include "../burn.h"
#include "mpi_start.h"

enum { RANKS = 3, BYTES = 64 };

static char out[BYTES], in[2][BYTES];

static void finish(int way, MPI_Request *requests)
{
    int done = 0, index, indices[2], count;
    MPI_Status statuses[2];
    for (int left = 2; left;) {
        if (way == 0)
            left -= MPI_Wait(&requests[left - 1], MPI_STATUS_IGNORE) == MPI_SUCCESS;
        else if (way == 1)
            left = MPI_Waitall(2, requests, statuses);
        else if (way == 2)
            left -= MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE) == MPI_SUCCESS;
        else if (way == 3)
            left -= MPI_Waitsome(2, requests, &count, indices, statuses) == MPI_SUCCESS ? count : 0;
        else if (way == 4)
            left -= MPI_Test(&requests[left - 1], &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done;
        else if (way == 5)
            left -= MPI_Testall(2, requests, &done, statuses) == MPI_SUCCESS && done ? 2 : 0;
        else if (way == 6)
            left -= MPI_Testany(2, requests, &index, &done, statuses) == MPI_SUCCESS && done;
        else
            left -= MPI_Testsome(2, requests, &count, indices, statuses) == MPI_SUCCESS ? count : 0;
    }
}

static void circulate(MPI_Comm ring, int first_tag)
{
    int rank, tag = first_tag;
    MPI_Comm_rank(ring, &rank);
    int next = (rank + 1) % RANKS, before = (rank + RANKS - 1) % RANKS;
    MPI_Request requests[2];
    MPI_Status status;
    for (int way = 0; way < 8; way++, tag++) {
        MPI_Irecv(in[0], BYTES, MPI_CHAR, way % 2 ? MPI_ANY_SOURCE : before, tag, ring,
                  &requests[0]);
        MPI_Isend(out, tag, MPI_CHAR, next, tag, ring, &requests[1]);
        finish(way, requests);
    }
    MPI_Sendrecv(out, tag, MPI_CHAR, next, tag, in[0], BYTES, MPI_CHAR, before, tag, ring, &status);
    REQUIRE(status.MPI_SOURCE == before && status.MPI_TAG == tag);
    tag++;
    MPI_Send(out, tag, MPI_CHAR, next, tag, ring);
    MPI_Recv(in[0], BYTES, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, ring, MPI_STATUS_IGNORE);
    MPI_Sendrecv(out, 1, MPI_CHAR, MPI_PROC_NULL, 0, in[1], BYTES, MPI_CHAR, MPI_PROC_NULL, 0, ring,
                 MPI_STATUS_IGNORE);
}

int main(void)
{
    int rank;
    MPI_Comm backwards;
    start_mpi();
    MPI_Comm_rank(world, &rank);
    MPI_Comm_split(world, 0, -rank, &backwards);
    circulate(world, 1);
    circulate(backwards, 21);
    BURN(0.15);
    MPI_Comm_free(&backwards);
    end_mpi();
    return 0;
}
