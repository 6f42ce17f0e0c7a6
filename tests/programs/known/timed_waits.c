/* timed_waits PLAN...: computes and waits as the plans say, and prints what each step took by the
 * kernel's clocks. The main thread follows the first plan, and a thread of its own each other one.
 *
 * A plan is ROUNDS:STEP,STEP..., or several of those joined by '/'. A step is a letter and
 * microseconds. Each letter is a function: a to d sleep, x and y compute, s yields the core again
 * and again, and p hands a byte to and fro with another thread. A plan after "fork" runs in a child
 * process instead. */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../burn.h"

/* The frames are alike, so only the return addresses tell them apart. */
#define DEFINE_SLEEPER(name)                       \
    NOINLINE void name(double seconds);            \
    void name(double seconds)                      \
    {                                              \
        usleep((useconds_t)(seconds * 1e6));       \
        __asm__ volatile("# " #name ::: "memory"); \
    }

#define DEFINE_WORKER(name)                                                \
    NOINLINE void name(double seconds);                                    \
    void name(double seconds)                                              \
    {                                                                      \
        for (double until = seconds_on(CLOCK_THREAD_CPUTIME_ID) + seconds; \
             seconds_on(CLOCK_THREAD_CPUTIME_ID) < until;)                 \
            SPIN(50000);                                                   \
        __asm__ volatile("# " #name);                                      \
    }

DEFINE_SLEEPER(step_a)
DEFINE_SLEEPER(step_b)
DEFINE_SLEEPER(step_c)
DEFINE_SLEEPER(step_d)
DEFINE_WORKER(step_x)
DEFINE_WORKER(step_y)

static NOINLINE void step_s(double seconds)
{
    for (double until = seconds_on(CLOCK_MONOTONIC) + seconds; seconds_on(CLOCK_MONOTONIC) < until;)
        sched_yield();
}

static int there[2], back[2];

static void *echo(void *unused)
{
    for (char byte; read(there[0], &byte, 1) == 1;)
        REQUIRE(write(back[1], &byte, 1) == 1);
    return unused;
}

static NOINLINE void step_p(double seconds)
{
    pthread_t partner;
    if (!there[1])
        REQUIRE(pipe(there) == 0 && pipe(back) == 0 &&
                pthread_create(&partner, NULL, echo, NULL) == 0);
    char byte = 0;
    for (double until = seconds_on(CLOCK_MONOTONIC) + seconds; seconds_on(CLOCK_MONOTONIC) < until;)
        REQUIRE(write(there[1], &byte, 1) == 1 && read(back[0], &byte, 1) == 1);
}

static const char LETTERS[] = "abcdxysp";
static void (*const steps[])(double) = {step_a, step_b, step_c, step_d,
                                        step_x, step_y, step_s, step_p};
enum { STEP_COUNT = sizeof LETTERS - 1 };

struct clocks {
    double wall, cpu, queued;
};

static struct clocks read_clocks(int schedstat)
{
    char text[128] = "", *second;
    REQUIRE(pread(schedstat, text, sizeof text - 1, 0) > 0 && (second = strchr(text, ' ')));
    return (struct clocks){seconds_on(CLOCK_MONOTONIC), seconds_on(CLOCK_THREAD_CPUTIME_ID),
                           strtod(second, NULL) / 1e9};
}

/* Returns the end of the steps. */
static char *run_steps(char *at, int schedstat, struct clocks *sums)
{
    struct clocks before = read_clocks(schedstat);
    do {
        const char *letter = strchr(LETTERS, at[1]);
        REQUIRE(letter && *letter);
        steps[letter - LETTERS](strtod(at + 2, &at) / 1e6);
        struct clocks after = read_clocks(schedstat), *sum = &sums[letter - LETTERS];
        sum->wall += after.wall - before.wall;
        sum->cpu += after.cpu - before.cpu;
        sum->queued += after.queued - before.queued;
        before = after;
    } while (*at == ',');
    return at;
}

static void *follow_plan(void *plan)
{
    struct clocks sums[STEP_COUNT] = {0};
    int schedstat = open("/proc/thread-self/schedstat", O_RDONLY);
    prctl(PR_SET_TIMERSLACK, 1);
    for (char *at = plan, *first_step; *at; at += *at == '/')
        for (long rounds = strtol(at, &first_step, 10); rounds > 0; rounds--)
            at = run_steps(first_step, schedstat, sums);
    for (int i = 0; i < STEP_COUNT; i++)
        if (sums[i].wall > 0)
            dprintf(STDOUT_FILENO, "step_%c %f %f %f\n", LETTERS[i], sums[i].wall, sums[i].cpu,
                    sums[i].queued);
    close(schedstat);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[argc];
    int thread_count = 0;
    REQUIRE(argc > 1);
    for (int i = 2; i < argc; i++) {
        if (strcmp(argv[i], "fork") != 0) {
            REQUIRE(pthread_create(&threads[thread_count++], NULL, follow_plan, argv[i]) == 0);
        } else if (argv[++i] && fork() == 0) {
            follow_plan(argv[i]);
            _exit(0);
        }
    }
    follow_plan(argv[1]);
    while (thread_count)
        pthread_join(threads[--thread_count], NULL);
    while (wait(NULL) > 0)
        continue;
    return 0;
}
