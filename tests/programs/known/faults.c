/* Each case has one fault if its argument is "sick", and else does the same work without it. */
#include <fcntl.h>
#include <mpi.h>
#include <omp.h>
#include <string.h>
#include <unistd.h>

#include "../burn.h"

DEFINE_BURNER(common)
DEFINE_BURNER(refine)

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

static void turns(char **arguments)
{
    int rank = start_mpi();
    for (int step = 0; step < 10; step++) {
        refine(!is_sick(arguments) ? 0.06 : step % 2 == rank ? 0.12 : 0);
        add_up();
    }
    MPI_Finalize();
}

/* A rank sends to itself, so that it never waits for another to get a core. */
static void messages(char **arguments)
{
    enum { BYTES = 6000000 };
    static char out[BYTES], in[BYTES];
    int size = is_sick(arguments) ? 8 : BYTES / 10, rank = start_mpi();
    common(0.5);
    for (int sent = 0; sent < BYTES; sent += size)
        MPI_Sendrecv(out, size, MPI_CHAR, rank, 0, in, size, MPI_CHAR, rank, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    MPI_Finalize();
}

static void writes(char **arguments)
{
    enum { BYTES = 2000000 };
    static char out[BYTES];
    int size = is_sick(arguments) ? 4 : BYTES / 10, file = creat("written", 0600);
    common(0.5);
    for (int written = 0; written < BYTES; written += size)
        REQUIRE(write(file, out, size) == size);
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

RUN_CASES(CASE(imbalance), CASE(turns), CASE(messages), CASE(writes), CASE(serial), CASE(uneven),
          CASE(timed))
