/* Each case runs a known number of instructions, which under QEMU's -icount take a cycle each. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../programs/burn.h"

#define MILLION 1000000L

/* 250 instructions a turn, most of which cost the emulator nothing. */
#define DEFINE_RUNNER(name)                                                                 \
    NOINLINE void name(long instructions);                                                  \
    void name(long instructions)                                                            \
    {                                                                                       \
        long turns = instructions / 250;                                                    \
        __asm__ volatile("1: // " #name "\n.rept 248\nnop\n.endr\nsubs %0, %0, #1\nb.ne 1b" \
                         : "+r"(turns)::"cc");                                              \
    }

DEFINE_RUNNER(big)
DEFINE_RUNNER(small)

static void *run_half(void *unused)
{
    big(2500 * MILLION);
    small(1500 * MILLION);
    return unused;
}

/* 5,000 million in big, and 3,000 million in small. */
static void functions(char **arguments)
{
    run_half(NULL);
    run_half(NULL);
}

static void billion(char **arguments)
{
    big(1000 * MILLION);
}

static void threads(char **arguments)
{
    pthread_t workers[2];
    for (int i = 0; i < 2; i++)
        REQUIRE(pthread_create(&workers[i], NULL, run_half, NULL) == 0);
    for (int i = 0; i < 2; i++)
        pthread_join(workers[i], NULL);
}

#ifndef WITHOUT_REGIONS
#include <pat_api.h>

static void run_region(const char *name, long instructions)
{
    PAT_region_push(name);
    small(instructions);
    PAT_region_pop(name);
}

/* The kernel passes shared counters on every 4 million cycles. So "once" sees only a part of a
 * round, and in many entries of "brief" a counter is idle throughout. */
static void *run_regions(void *unused)
{
    PAT_region_push("outer");
    big(100 * MILLION);
    run_region("once", 22 * MILLION);
    PAT_region_pop("outer");
    for (int i = 0; i < 100; i++)
        run_region("brief", 2 * MILLION);
    return unused;
}

static void regions(char **arguments)
{
    pthread_t worker;
    REQUIRE(pthread_create(&worker, NULL, run_regions, NULL) == 0);
    pthread_join(worker, NULL);
    run_regions(NULL);
}
#else
static void regions(char **arguments)
{
}
#endif

/* 100 million, and about as many in the kernel. */
static void calls(char **arguments)
{
    static char zeros[1 << 20];
    int device = open("/dev/zero", O_RDONLY);
    for (int i = 0; i < 200; i++) {
        small(MILLION / 2);
        REQUIRE(read(device, zeros, sizeof zeros) == sizeof zeros);
    }
}

/* Prints how many sleeping calls failed. */
static void sleeps(char **arguments)
{
    const struct timespec pause = {0, 20000};
    int failed = 0, nothing = epoll_create1(0);
    for (int i = 0; i < 2000; i++) {
        small(30000 + 250L * (i % 97));
        struct epoll_event event;
        long result = i % 50 == 0  ? epoll_wait(nothing, &event, 1, 1)
                      : i % 4 == 0 ? nanosleep(&pause, NULL)
                      : i % 4 == 1 ? ppoll(NULL, 0, &pause, NULL)
                      : i % 4 == 2 ? pselect(0, NULL, NULL, NULL, &pause, NULL)
                                   : syscall(SYS_nanosleep, &pause, NULL);
        failed += result != 0;
    }
    printf("%d\n", failed);
}

static NOINLINE void dozes(char **arguments)
{
    (void)arguments;
    sleep(1);
    KEEP_FRAME();
}

RUN_CASES(CASE(dozes), CASE(functions), CASE(billion), CASE(threads), CASE(regions), CASE(calls),
          CASE(sleeps))
