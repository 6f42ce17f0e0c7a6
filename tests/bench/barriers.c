/* barriers COUNT SPINS: two threads, or the ranks, do fixed work between barriers, so that one's
 * interruption delays all. Prints the seconds. Without arguments, it prints the SPINS of 30 µs. */
#include <mpi.h>

#include "../programs/burn.h"

static const double STEP_SECONDS = 30e-6;

enum { TRIALS = 200, TRIAL_SPINS = 100000 };

static NOINLINE void work(long count)
{
    SPIN(count);
}

/* By the quickest trial, which nothing has interrupted. */
static long spins_per_step(void)
{
    double best = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        double start = seconds_on(CLOCK_MONOTONIC);
        work(TRIAL_SPINS);
        double took = seconds_on(CLOCK_MONOTONIC) - start;
        best = took < best ? took : best;
    }
    return (long)(STEP_SECONDS / best * TRIAL_SPINS);
}

int main(int argc, char **argv)
{
    if (argc == 1)
        return printf("%ld\n", spins_per_step()) < 0;
    REQUIRE(argc == 3);
    int rank, ranks, level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    long count = strtol(argv[1], NULL, 10), spins_each = strtol(argv[2], NULL, 10);
    MPI_Barrier(MPI_COMM_WORLD);
    double start = seconds_on(CLOCK_MONOTONIC);
#pragma omp parallel num_threads(ranks == 1 ? 2 : 1)
    for (long i = 0; i < count; i++) {
        work(spins_each);
        if (ranks > 1)
            MPI_Barrier(MPI_COMM_WORLD);
#pragma omp barrier
    }
    if (!rank)
        printf("%f\n", seconds_on(CLOCK_MONOTONIC) - start);
    MPI_Finalize();
    return 0;
}
