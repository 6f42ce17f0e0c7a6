/* Known numbers of MPI calls and bytes, for two ranks. Arguments that MPI must ignore are junk. */
#include <unistd.h>

#include "../burn.h"
#include "mpi_start.h"

DEFINE_BURNER(serial_part)

static double out[100000], in[100000];
static int rank;

static NOINLINE void exchange(void)
{
    for (int i = 0; i < 10; i++)
        if (rank == 0)
            MPI_Send(out, 100, MPI_DOUBLE, 1, 0, world);
        else
            MPI_Recv(in, 5000, MPI_DOUBLE, 0, 0, world, MPI_STATUS_IGNORE);
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Irecv(in, 100000, MPI_DOUBLE, 1 - rank, 0, world, &requests[0]);
    MPI_Isend(out, 100000, MPI_DOUBLE, 1 - rank, 0, world, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    MPI_Ssend(out, 7, MPI_INT, MPI_PROC_NULL, 0, world);
    MPI_Sendrecv(out, 3, MPI_INT, 1 - rank, 0, in, 3, MPI_INT, 1 - rank, 0, world, statuses);
}

static NOINLINE void collect(void)
{
    const int counts[] = {1, 2}, offsets[] = {0, 2}, own[] = {rank + 1, rank + 1};
    for (int i = 0; i < 5; i++)
        MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, world);
    MPI_Bcast(out, 6, MPI_INT, 0, world);
    MPI_Allgather(MPI_IN_PLACE, 99, MPI_DATATYPE_NULL, in, 4, MPI_INT, world);
    MPI_Allgatherv(MPI_IN_PLACE, 99, MPI_DATATYPE_NULL, in, counts, offsets, MPI_INT, world);
    MPI_Scatter(out, 2, rank ? MPI_DATATYPE_NULL : MPI_INT, in, 2, MPI_INT, 0, world);
    MPI_Alltoall(out, 5, MPI_INT, in, 5, MPI_INT, world);
    MPI_Alltoallv(out, counts, offsets, MPI_INT, in, own, offsets, MPI_INT, world);
    KEEP_FRAME();
}

static NOINLINE void one_sided(void)
{
    MPI_Win window;
    void *base;
    MPI_Win_allocate(800, 8, MPI_INFO_NULL, world, &base, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 9, MPI_DOUBLE, 1 - rank, 0, 9, MPI_DOUBLE, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

static NOINLINE void files(void)
{
    MPI_File file;
    MPI_Status status;
    MPI_File_open(world, "shared.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, 8000LL * rank, out, 1000, MPI_DOUBLE, &status);
    MPI_File_close(&file);
}

static void start(void)
{
    start_mpi();
    MPI_Comm_rank(world, &rank);
}

static void counts(char **arguments)
{
    start();
    exchange();
    collect();
    one_sided();
    /* MPICH's own files crash without MPI_Init. */
    if (!starts_by("session"))
        files();
    end_mpi();
}

/* The forms of MPI 4 for large counts. The first count does not fit in 32 bits. */
static void large_counts(char **arguments)
{
#if MPI_VERSION >= 4
    start();
    const MPI_Count counts[] = {1, 2}, own[] = {rank + 1, rank + 1};
    const MPI_Aint offsets[] = {0, 2};
    MPI_Request request;
    MPI_Irecv_c(in, 5000000000, MPI_CHAR, 1 - rank, 0, world, &request);
    MPI_Send_c(out, 100, MPI_CHAR, 1 - rank, 0, world);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Alltoallv_c(out, counts, offsets, MPI_INT, in, own, offsets, MPI_INT, world);
    end_mpi();
#endif
}

/* Each rank is one side of an intercommunicator, and rank 0 the root. */
static void two_sides(char **arguments)
{
    start();
    MPI_Comm side, both;
    MPI_Request request;
    MPI_Comm_split(world, rank, 0, &side);
    MPI_Intercomm_create(side, 0, world, 1 - rank, 0, &both);
    int root = rank ? 0 : MPI_ROOT;
    MPI_Bcast(out, 3, MPI_INT, root, both);
    MPI_Gather(out, 5, rank ? MPI_INT : MPI_DATATYPE_NULL, in, 5, MPI_INT, root, both);
    MPI_Alltoall(out, 7, MPI_INT, in, 7, MPI_INT, both);
    MPI_Irecv(in, 9, MPI_INT, 0, 4, both, &request);
    MPI_Send(out, 9, MPI_INT, 0, 4, both);
    MPI_Comm_free(&both);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    end_mpi();
}

/* Rank 0's send takes until rank 1 has worked. */
static void long_send(char **arguments)
{
    start();
    if (rank == 0) {
        MPI_Ssend(out, 1, MPI_INT, 1, 0, world);
    } else {
        BURN(0.2);
        MPI_Recv(in, 1, MPI_INT, 0, 0, world, MPI_STATUS_IGNORE);
    }
    end_mpi();
}

/* Rank 0 waits for rank 1 in three functions. */
static void late_partner(char **arguments)
{
    MPI_Request request;
    MPI_Status status;
    start();
    BURN(0.1 * rank);
    MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, world);
    BURN(0.1 * rank);
    MPI_Sendrecv(out, 1, MPI_INT, 1 - rank, 0, in, 1, MPI_INT, 1 - rank, 0, world, &status);
    BURN(0.1 * rank);
    MPI_Ibarrier(world, &request);
    MPI_Waitall(1, &request, &status);
    end_mpi();
}

/* Receives end where the timeline does not follow them, and sends then get the same handles. */
static void reused_handles(char **arguments)
{
    enum { MANY = 600, FEW = 100 };
    static MPI_Request requests[MANY];
    static MPI_Status statuses[MANY];
    start();
    for (int i = 0; i < MANY; i++)
        MPI_Irecv(&in[i], 1, MPI_INT, rank, 1, world, &requests[i]);
    MPI_Request_free(&requests[0]);
    for (int i = 0; i < MANY; i++)
        MPI_Send(out, 1, MPI_INT, rank, 1, world);
    MPI_Waitall(MANY, requests, statuses);
    for (int i = 0; i < MANY; i++)
        MPI_Issend(out, 1, MPI_INT, rank, 2, world, &requests[i]);
    for (int i = 0; i < MANY; i++)
        MPI_Recv(in, 1, MPI_INT, rank, 2, world, MPI_STATUS_IGNORE);
    for (int i = 0; i < MANY; i += FEW)
        MPI_Waitall(FEW, &requests[i], statuses);
    end_mpi();
}

/* Threads send to themselves. A handle that one has finished with is at once another's. */
static void threads(char **arguments)
{
    start();
#pragma omp parallel for num_threads(4)
    for (int tag = 0; tag < 4; tag++)
        for (int i = 0; i < 5000; i++) {
            MPI_Request receive, send;
            MPI_Irecv(&in[tag], 1, MPI_INT, rank, tag, world, &receive);
            MPI_Issend(out, 1, MPI_INT, rank, tag, world, &send);
            MPI_Wait(&receive, MPI_STATUS_IGNORE);
            MPI_Wait(&send, MPI_STATUS_IGNORE);
        }
    end_mpi();
}

/* Rank 0 is stuck in a receive, and the others in a barrier. */
static void deadlock(char **arguments)
{
    start();
    alarm(60);
    if (rank == 0)
        MPI_Recv(in, 1, MPI_INT, 1, 0, world, MPI_STATUS_IGNORE);
    MPI_Barrier(world);
    KEEP_FRAME();
}

/* Prints the CPU time of its serial part, and the wall time of the whole. */
static void hybrid(char **arguments)
{
    double begin = seconds_on(CLOCK_MONOTONIC), serial = 0;
    start();
    for (int step = 0; step < 10; step++) {
        serial -= seconds_on(CLOCK_THREAD_CPUTIME_ID);
        serial_part(0.04);
        serial += seconds_on(CLOCK_THREAD_CPUTIME_ID);
#pragma omp parallel num_threads(2)
        BURN(0.06);
        MPI_Barrier(world);
    }
    end_mpi();
    printf("%f %f\n", serial, seconds_on(CLOCK_MONOTONIC) - begin);
}

RUN_CASES(CASE(counts), CASE(large_counts), CASE(two_sides), CASE(long_send), CASE(late_partner),
          CASE(reused_handles), CASE(threads), CASE(deadlock), CASE(hybrid))
