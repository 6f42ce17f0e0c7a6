/* Stages that own known amounts of memory, messages, files and time. All allocate through one
 * wrapper, so only whole call paths tell them apart. */
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../burn.h"

enum { MEGABYTE = 1000000, FIELD_BYTES = 5000, STEPS = 3, SUMS = 100 };

DEFINE_BURNER(early)
DEFINE_BURNER(late)

static void *volatile kept;
static char block[MEGABYTE];

static NOINLINE void *checked_malloc(size_t size)
{
    kept = malloc(size);
    REQUIRE(kept);
    return kept;
}

static NOINLINE void make_grid(void)
{
    checked_malloc(30 * (size_t)MEGABYTE);
    KEEP_FRAME();
}

/* It allocates the most, and holds the least. */
static NOINLINE void solve(void)
{
    for (int i = 0; i < SUMS; i++) {
        double sum = 1;
        free(checked_malloc(MEGABYTE));
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);
    }
    checked_malloc(10 * (size_t)MEGABYTE);
    KEEP_FRAME();
}

static NOINLINE void write_file(const char *path, int bytes)
{
    int fd = creat(path, 0600);
    REQUIRE(write(fd, block, bytes) == bytes);
    close(fd);
}

static NOINLINE void save_fields(int rank)
{
    for (int step = 0; step < STEPS; step++) {
        char path[32];
        snprintf(path, sizeof path, "rank%d-step%d.field", rank, step);
        write_file(path, FIELD_BYTES);
    }
}

static NOINLINE void save_together(int rank)
{
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "together.bin", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                  &file);
    MPI_File_write_at(file, (MPI_Offset)rank * FIELD_BYTES, block, FIELD_BYTES, MPI_CHAR,
                      MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

static NOINLINE void *doze(void *unused)
{
    usleep(200000);
    return unused;
}

int main(int argc, char **argv)
{
    int rank;
    pthread_t thread;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    REQUIRE(pthread_create(&thread, NULL, doze, NULL) == 0);
    make_grid();
    solve();
    save_fields(rank);
    if (rank == 0)
        write_file("summary.txt", MEGABYTE);
    save_together(rank);
    pthread_join(thread, NULL);
    early(0.2);
    MPI_Barrier(MPI_COMM_WORLD);
    printf("%f\n", seconds_on(CLOCK_REALTIME));
    late(0.2);
    return MPI_Finalize();
}
