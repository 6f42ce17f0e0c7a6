/* Each amount is a multiple of the first argument, but those of steady(). At the end it prints
 * its CPU seconds and its page faults. */
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../burn.h"

static long size;
static void *volatile block;

DEFINE_BURNER(solve)

static NOINLINE void *assist(void *unused)
{
    BURN(0.2 * (double)size);
    return unused;
}

static NOINLINE void allocate(void)
{
    for (long i = 0; i < 100 * size; i++) {
        block = malloc(100000);
        memset(block, 1, 100000);
    }
}

static NOINLINE void record(void)
{
    int file = open("growing.out", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    for (long i = 0; i < 100 * size; i++)
        REQUIRE(write(file, "0123456789", 10) == 10);
    REQUIRE(close(file) == 0);
}

static NOINLINE void steady(void)
{
    block = malloc(500000);
    BURN(0.05);
}

/* By a bare system call, which -g io does not count. */
static void print_usage(void)
{
    struct rusage usage;
    REQUIRE(getrusage(RUSAGE_SELF, &usage) == 0);
    char line[64];
    int length = snprintf(line, sizeof line, "%f %ld\n", seconds_on(CLOCK_PROCESS_CPUTIME_ID),
                          usage.ru_minflt);
    REQUIRE(syscall(SYS_write, STDOUT_FILENO, line, length) == length);
}

int main(int argc, char **argv)
{
    pthread_t helper;
    REQUIRE(argc == 2);
    size = strtol(argv[1], NULL, 10);
    REQUIRE(pthread_create(&helper, NULL, assist, NULL) == 0);
    solve(0.2 * (double)size);
    allocate();
    record();
    steady();
    REQUIRE(pthread_join(helper, NULL) == 0);
    print_usage();
    return 0;
}
