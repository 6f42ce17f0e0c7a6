/* Known efficiencies, in regions. For each, a rank prints by its own clock how long it took, the
 * time outside MPI, and its threads' time at work. So the answer holds on a busy machine too. */
#include <mpi.h>
#include <omp.h>
#include <pat_api.h>

#include "../burn.h"

static double in_mpi, at_work;

static NOINLINE void work(double seconds)
{
    double began = seconds_on(CLOCK_MONOTONIC);
    BURN(seconds);
    double took = seconds_on(CLOCK_MONOTONIC) - began;
#pragma omp atomic
    at_work += took;
}

static void meet(void)
{
    double began = seconds_on(CLOCK_MONOTONIC);
    MPI_Barrier(MPI_COMM_WORLD);
    in_mpi += seconds_on(CLOCK_MONOTONIC) - began;
}

static void measure(int id, const char *name, void (*body)(int), int rank)
{
    double began = seconds_on(CLOCK_MONOTONIC), mpi_before = in_mpi, work_before = at_work;
    PAT_region_begin(id, name);
    body(rank);
    PAT_region_end(id);
    double took = seconds_on(CLOCK_MONOTONIC) - began;
    printf("%s %f %f %f\n", name, took, took - (in_mpi - mpi_before), at_work - work_before);
}

static void uneven(int rank)
{
    work(rank ? 0.15 : 0.45);
    meet();
}

static void turns(int rank)
{
    for (int step = 0; step < 2; step++)
        uneven((rank + step) % 2);
}

static void both_of_ranks(int rank)
{
    measure(2, "uneven", uneven, rank);
    measure(3, "turns", turns, rank);
}

static void ranks(char **arguments)
{
    int rank;
    (void)arguments;
    BURN(0.3);
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    measure(1, "all", both_of_ranks, rank);
    MPI_Finalize();
    BURN(0.3);
}

static void serial(int rank)
{
    work(0.3 + rank);
}

static void lopsided(int rank)
{
#pragma omp parallel num_threads(2)
    work(omp_get_thread_num() == rank ? 0.25 : 0.5);
    KEEP_FRAME();
}

static void both_of_threads(int rank)
{
    measure(2, "serial", serial, rank);
    measure(3, "lopsided", lopsided, rank);
}

static void threads(char **arguments)
{
    (void)arguments;
    measure(1, "all", both_of_threads, 0);
}

RUN_CASES(CASE(ranks), CASE(threads))
