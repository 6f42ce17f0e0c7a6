/* Programs that change as they run. A case with the argument "sick" has one fault. */
#include <mpi.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../burn.h"

enum { MB = 1000000 };

DEFINE_BURNER(read_mesh)
DEFINE_BURNER(solve)
DEFINE_BURNER(search_history)
DEFINE_BURNER(write_result)

static bool is_sick(char **arguments)
{
    return strcmp(arguments[2], "sick") == 0;
}

static void *touched(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    REQUIRE(memory != MAP_FAILED);
    return memory;
}

static void print_date(void)
{
    printf("%f\n", seconds_on(CLOCK_REALTIME));
}

/* Prints the dates of the two changes. */
static void three_phases(char **arguments)
{
    (void)arguments;
    read_mesh(0.9);
    print_date();
    for (int step = 0; step < 20; step++) {
        solve(0.04);
        search_history(0.01);
    }
    print_date();
    touched(40 * MB);
    write_result(0.4);
    KEEP_FRAME();
}

/* By the wall clock, so that it leaks 40 MB a second on a busy machine too. */
static void leak(char **arguments)
{
    double start = seconds_on(CLOCK_MONOTONIC);
    for (int taken = 0; taken < 60; usleep(5000))
        for (; taken < 40 * (seconds_on(CLOCK_MONOTONIC) - start); taken++) {
            void *memory = touched(MB);
            if (!is_sick(arguments))
                munmap(memory, MB);
        }
}

static void steps(char **arguments)
{
    for (int step = 0; step < 100; step++) {
        solve(0.005);
        search_history(is_sick(arguments) ? 0.0002 * step : 0.006);
    }
}

/* Asleep, so that two ranks need only one core. */
static NOINLINE void refine(void)
{
    usleep(150000);
    KEEP_FRAME();
}

static void turns(char **arguments)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 8; step++) {
        if (!is_sick(arguments) || step % 2 == rank)
            refine();
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Finalize();
}

RUN_CASES(CASE(three_phases), CASE(leak), CASE(steps), CASE(turns))
