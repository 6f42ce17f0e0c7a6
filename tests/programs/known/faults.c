/* Each case has one fault if its argument is "sick", and else does the same work without it. */
#include <fcntl.h>
#include <glob.h>
#include <mpi.h>
#include <omp.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "../burn.h"

enum { SMALL_BYTES = 8, LARGE_BYTES = 200000, SMALL_BATCH = 1000, LARGE_BATCH = 10 };

static char out[LARGE_BYTES], in[LARGE_BYTES];
static int file;
static MPI_File mpi_file;

DEFINE_BURNER(common)
DEFINE_BURNER(refine)

/* Appends each thread's nanoseconds without a core to the file that FAULTS_WAITS names. So a test
 * knows from the kernel, and not from prun, whether other work disturbed the run. */
__attribute__((destructor)) static void note_waits(void)
{
    const char *path = getenv("FAULTS_WAITS");
    FILE *waits = path ? fopen(path, "a") : NULL;
    if (!waits)
        return;
    glob_t threads = {0};
    glob("/proc/self/task/*/schedstat", 0, NULL, &threads);
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        char waited[32];
        FILE *thread = fopen(threads.gl_pathv[i], "r");
        if (thread && fscanf(thread, "%*s %31s", waited) == 1)
            fprintf(waits, "%s\n", waited);
        if (thread)
            fclose(thread);
    }
    globfree(&threads);
    fclose(waits);
}

static int is_sick(char **arguments)
{
    return strcmp(arguments[2], "sick") == 0;
}

static int start_mpi(void)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

static void add_up(void)
{
    int value = 1;
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static void imbalance(char **arguments)
{
    int rank = start_mpi();
    common(0.4);
    refine(is_sick(arguments) ? 0.8 * rank : 0.4);
    add_up();
    MPI_Finalize();
}

/* They are too quick for the epochs to show. */
static void turns(char **arguments)
{
    int rank = start_mpi(), steps = is_sick(arguments) ? 300 : 10;
    for (int step = 0; step < steps; step++) {
        refine(!is_sick(arguments) ? 0.06 : step % 2 == rank ? 0.004 : 0);
        add_up();
    }
    MPI_Finalize();
}

/* Sick, it moves small pieces for a set time, however fast the machine is. Prints how many, and
 * the wall time of the loop. */
static void move_pieces(char **arguments, void (*move)(int size))
{
    long count = 0;
    bool sick = is_sick(arguments);
    common(0.5);
    double start = seconds_on(CLOCK_MONOTONIC);
    double until = seconds_on(CLOCK_THREAD_CPUTIME_ID) + (sick ? 0.6 : 0);
    do {
        for (int left = sick ? SMALL_BATCH : LARGE_BATCH; left; left--, count++)
            move(sick ? SMALL_BYTES : LARGE_BYTES);
    } while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < until);
    printf("%ld %f\n", count, seconds_on(CLOCK_MONOTONIC) - start);
}

/* A rank sends to itself, so that it never waits for another to get a core. */
static NOINLINE void send_piece(int size)
{
    MPI_Sendrecv(out, size, MPI_CHAR, 0, 0, in, size, MPI_CHAR, 0, 0, MPI_COMM_SELF,
                 MPI_STATUS_IGNORE);
    KEEP_FRAME();
}

static void messages(char **arguments)
{
    start_mpi();
    move_pieces(arguments, send_piece);
    MPI_Finalize();
}

static NOINLINE void write_piece(int size)
{
    REQUIRE(write(file, out, size) == size);
}

static void writes(char **arguments)
{
    file = creat("written", 0600);
    move_pieces(arguments, write_piece);
}

static NOINLINE void put_piece(int size)
{
    MPI_File_write(mpi_file, out, size, MPI_CHAR, MPI_STATUS_IGNORE);
    KEEP_FRAME();
}

static void mpi_writes(char **arguments)
{
    start_mpi();
    MPI_File_open(MPI_COMM_SELF, "written", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                  &mpi_file);
    move_pieces(arguments, put_piece);
    MPI_File_close(&mpi_file);
    MPI_Finalize();
}

static void serial(char **arguments)
{
    refine(is_sick(arguments) ? 0.8 : 0);
#pragma omp parallel num_threads(2)
    common(is_sick(arguments) ? 0.2 : 0.6);
}

static void uneven(char **arguments)
{
#pragma omp parallel num_threads(2)
    refine(is_sick(arguments) ? 0.1 + 0.9 * omp_get_thread_num() : 0.55);
}

/* The seconds of each function are its arguments. */
static void timed(char **arguments)
{
    common(strtod(arguments[2], NULL));
    refine(strtod(arguments[3], NULL));
    KEEP_FRAME();
}

RUN_CASES(CASE(imbalance), CASE(turns), CASE(messages), CASE(writes), CASE(mpi_writes),
          CASE(serial), CASE(uneven), CASE(timed))
