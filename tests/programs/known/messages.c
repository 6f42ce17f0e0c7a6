/* Known numbers of MPI calls and bytes, for two ranks. Arguments that MPI must ignore are junk. */
#include <mpi.h>
#include <unistd.h>

#include "../burn.h"

DEFINE_BURNER(serial_part)

static double out[100000], in[100000];
static int rank;

static NOINLINE void exchange(void)
{
    for (int i = 0; i < 10; i++)
        if (rank == 0)
            MPI_Send(out, 100, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(in, 5000, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Irecv(in, 100000, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(out, 100000, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    MPI_Ssend(out, 7, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    MPI_Sendrecv(out, 3, MPI_INT, 1 - rank, 0, in, 3, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD,
                 statuses);
}

static NOINLINE void collect(void)
{
    const int counts[] = {1, 2}, offsets[] = {0, 2}, own[] = {rank + 1, rank + 1};
    for (int i = 0; i < 5; i++)
        MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Bcast(out, 6, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Allgather(MPI_IN_PLACE, 99, MPI_DATATYPE_NULL, in, 4, MPI_INT, MPI_COMM_WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 99, MPI_DATATYPE_NULL, in, counts, offsets, MPI_INT,
                   MPI_COMM_WORLD);
    MPI_Scatter(out, 2, rank ? MPI_DATATYPE_NULL : MPI_INT, in, 2, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Alltoall(out, 5, MPI_INT, in, 5, MPI_INT, MPI_COMM_WORLD);
    MPI_Alltoallv(out, counts, offsets, MPI_INT, in, own, offsets, MPI_INT, MPI_COMM_WORLD);
    KEEP_FRAME();
}

static NOINLINE void one_sided_and_files(void)
{
    MPI_Win window;
    void *base;
    MPI_Win_allocate(800, 8, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 9, MPI_DOUBLE, 1 - rank, 0, 9, MPI_DOUBLE, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    MPI_File file;
    MPI_Status status;
    MPI_File_open(MPI_COMM_WORLD, "shared.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                  &file);
    MPI_File_write_at_all(file, 8000LL * rank, out, 1000, MPI_DOUBLE, &status);
    MPI_File_close(&file);
}

static void start(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
}

static void counts(char **arguments)
{
    start();
    exchange();
    collect();
    one_sided_and_files();
    MPI_Finalize();
}

/* Rank 0 is stuck in a receive, and the others in a barrier. */
static void deadlock(char **arguments)
{
    start();
    alarm(60);
    if (rank == 0)
        MPI_Recv(in, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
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
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Finalize();
    printf("%f %f\n", serial, seconds_on(CLOCK_MONOTONIC) - begin);
}

RUN_CASES(CASE(counts), CASE(deadlock), CASE(hybrid))
