/* Gives every view something to show: regions, messages, threads, locks, files and the heap.
 * tests/views/v1 is its experiment. */
#include <fcntl.h>
#include <mpi.h>
#include <omp.h>
#include <pat_api.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "../burn.h"

enum { STEPS = 4, BLOCK_BYTES = 1 << 22 };

DEFINE_BURNER(smooth)
DEFINE_BURNER(relax)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static NOINLINE char *assemble(void)
{
    char *block = malloc(BLOCK_BYTES);
    REQUIRE(block);
    return memset(block, 1, BLOCK_BYTES);
}

static NOINLINE void solve(int rank)
{
    PAT_region_begin(2, "smooth");
    smooth(0.02 * (1 + 2 * rank));
    PAT_region_end(2);
#pragma omp parallel num_threads(2)
    {
        pthread_mutex_lock(&lock);
        relax(0.01 * (1 + omp_get_thread_num()));
        pthread_mutex_unlock(&lock);
#pragma omp barrier
    }
}

static NOINLINE void save(int rank, const char *block)
{
    char name[32];
    snprintf(name, sizeof name, "part%d.dat", rank);
    int fd = open(name, O_WRONLY | O_CREAT, 0600);
    REQUIRE(write(fd, block, BLOCK_BYTES) == BLOCK_BYTES);
    close(fd);
}

int main(int argc, char **argv)
{
    int rank, level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    char *block = assemble();
    for (int step = 0; step < STEPS; step++) {
        PAT_region_begin(1, "step");
        solve(rank);
        MPI_Bcast(block, 8 << 4 * step, MPI_CHAR, 1, MPI_COMM_WORLD);
        PAT_region_end(1);
    }
    save(rank, block);
    free(block);
    return MPI_Finalize();
}
