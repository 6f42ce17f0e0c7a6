/* Prints the nanoseconds of one clock read and of one cheap call from each group of -g, and of a
 * region, each 32 frames deep. */
#include <fcntl.h>
#include <mpi.h>
#include <pat_api.h>
#include <pthread.h>
#include <unistd.h>

#include "../programs/burn.h"

enum { BATCHES = 50, CALLS_IN_BATCH = 20000 };

/* The quickest batch, since noise only ever adds. */
#define MEASURE(name, calls, statement)                                 \
    do {                                                                \
        double best = 1;                                                \
        for (int batch = 0; batch < BATCHES; batch++) {                 \
            double start = seconds_on(CLOCK_MONOTONIC);                 \
            for (int i = 0; i < CALLS_IN_BATCH; i++) {                  \
                statement;                                              \
            }                                                           \
            double took = seconds_on(CLOCK_MONOTONIC) - start;          \
            best = took < best ? took : best;                           \
        }                                                               \
        printf("%s %f\n", name, 1e9 * best / CALLS_IN_BATCH / (calls)); \
    } while (0)

static void measure_all(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *volatile block;
    double number = 0;
    FILE *nowhere = fopen("/dev/null", "w");
    MEASURE("clock", 1, seconds_on(CLOCK_MONOTONIC));
    MEASURE("mpi", 1, MPI_Bcast(&number, 1, MPI_DOUBLE, 0, MPI_COMM_SELF));
    MEASURE("pthread", 1, pthread_mutex_lock(&lock); pthread_mutex_unlock(&lock));
    MEASURE("io", 1, fwrite(&number, sizeof number, 1, nowhere));
    MEASURE("heap", 2, block = malloc(64); free(block));
    MEASURE("omp", 1, _Pragma("omp parallel num_threads(1)") KEEP_FRAME());
    MEASURE("region", 1, PAT_region_begin(1, "solve"); PAT_region_end(1));
    MEASURE("named", 1, PAT_region_push("exchange halos"); PAT_region_pop("exchange halos"));
}

/* With libc's three, main and this function's last, the calls are made at 32 frames. */
static __attribute__((noinline)) void descend(int levels)
{
    if (levels)
        descend(levels - 1);
    else
        measure_all();
    KEEP_FRAME();
}

int main(void)
{
    MPI_Init(NULL, NULL);
    descend(27);
    MPI_Finalize();
    return 0;
}
