/* Two ranks use persistent requests, matched probes and the collectives whose bytes take most work
 * to find. Before that, an error handler jumps out of a call. */
#include <mpi.h>
#include <setjmp.h>
#include <stddef.h>

static jmp_buf target;
static int out[100], in[100];

static void jump(MPI_Comm *communicator, int *error, ...)
{
    (void)communicator;
    (void)error;
    longjmp(target, 1);
}

static __attribute__((noinline)) void exchange(int peer)
{
    char untouched[32768];
    __asm__ volatile("" : : "r"(untouched));
    MPI_Request requests[2];
    MPI_Recv_init(in, 25, MPI_INT, peer, 7, MPI_COMM_WORLD, &requests[0]);
    MPI_Send_init(out, 25, MPI_INT, peer, 7, MPI_COMM_WORLD, &requests[1]);
    for (int i = 0; i < 3; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);

    MPI_Message message;
    MPI_Isend(out, 2, MPI_INT, peer, 5, MPI_COMM_WORLD, &requests[0]);
    MPI_Mprobe(MPI_ANY_SOURCE, 5, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, 2, MPI_INT, &message, MPI_STATUS_IGNORE);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Isend(out, 3, MPI_INT, peer, 6, MPI_COMM_WORLD, &requests[0]);
    for (int has_come = 0; !has_come;)
        MPI_Improbe(peer, 6, MPI_COMM_WORLD, &has_come, &message, MPI_STATUS_IGNORE);
    MPI_Imrecv(in, 3, MPI_INT, &message, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);

    int counts[] = {2, 2}, offsets[] = {0, 32};
    MPI_Datatype types[] = {MPI_DOUBLE, MPI_DOUBLE};
    MPI_Alltoallw(out, counts, offsets, types, in, counts, offsets, types, MPI_COMM_WORLD);
    MPI_Comm ring, pair;
    MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){2}, (int[]){1}, 0, &ring);
    MPI_Neighbor_alltoallv(out, counts, offsets, MPI_INT, in, counts, offsets, MPI_INT, ring);
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &peer, counts, 1, &peer, counts,
                                   MPI_INFO_NULL, 0, &pair);
    MPI_Neighbor_alltoallw(out, counts, (MPI_Aint[]){0}, types, in, counts, (MPI_Aint[]){0}, types,
                           pair);
#if MPI_VERSION >= 4
    MPI_Allreduce_init(out, in, 10, MPI_INT, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[0]);
    if (peer)
        MPI_Psend_init(out, 2, 3, MPI_INT, peer, 8, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[1]);
    else
        MPI_Precv_init(in, 2, 3, MPI_INT, peer, 8, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[1]);
    for (int i = 0; i < 2; i++) {
        MPI_Start(&requests[i]);
        if (i && peer)
            MPI_Pready_range(0, 1, requests[i]);
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        MPI_Request_free(&requests[i]);
    }
#endif
}

int main(void)
{
    static int rank;
    MPI_Errhandler handler;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_create_errhandler(jump, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    if (!setjmp(target))
        MPI_Ssend(out, 1, MPI_INT, 99, 0, MPI_COMM_WORLD);
    exchange(1 - rank);
    return MPI_Finalize();
}
