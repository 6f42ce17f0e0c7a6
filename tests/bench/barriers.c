/* barriers COUNT: two threads, or the ranks, work for 30 µs between barriers, so that one's
 * interruption delays all. Prints the seconds. */
#include <mpi.h>

#include "../programs/burn.h"

/* By the clock, since a shared core's speed varies. Its jumps are interruptions, and no work. */
static NOINLINE void work(void)
{
    for (double done = 0, last = seconds_on(CLOCK_MONOTONIC); done < 30e-6;) {
        double now = seconds_on(CLOCK_MONOTONIC);
        done += now - last < 1e-6 ? now - last : 0;
        last = now;
    }
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    int rank, ranks, level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    long count = strtol(argv[1], NULL, 10);
    MPI_Barrier(MPI_COMM_WORLD);
    double start = seconds_on(CLOCK_MONOTONIC);
#pragma omp parallel num_threads(ranks == 1 ? 2 : 1)
    for (long i = 0; i < count; i++) {
        work();
        if (ranks > 1)
            MPI_Barrier(MPI_COMM_WORLD);
#pragma omp barrier
    }
    if (!rank)
        printf("%f\n", seconds_on(CLOCK_MONOTONIC) - start);
    MPI_Finalize();
    return 0;
}
