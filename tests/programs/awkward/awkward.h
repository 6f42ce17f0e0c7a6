/* The corpus: programs that a profiler can easily break. Each case prints what it observes, and
 * spends some CPU time in `work`, so that a test can see that it was still profiled. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../burn.h"

DEFINE_BURNER(work)

#define WORK() work(0.06)
#define FOR_SECONDS(seconds) \
    for (double end = seconds_on(CLOCK_MONOTONIC) + (seconds); seconds_on(CLOCK_MONOTONIC) < end;)

static inline void run_threads(int count, void *(*routine)(void *),
                               const pthread_attr_t *attributes)
{
    pthread_t *threads = (pthread_t *)calloc(count, sizeof *threads);
    for (long i = 0; i < count; i++)
        REQUIRE(pthread_create(&threads[i], attributes, routine, (void *)i) == 0);
    for (int i = 0; i < count; i++)
        REQUIRE(pthread_join(threads[i], NULL) == 0);
    free(threads);
}

static inline int status_of(pid_t child)
{
    int status = -1;
    REQUIRE(waitpid(child, &status, 0) == child);
    return status;
}

static inline unsigned long long bits_of(const sigset_t *set)
{
    unsigned long long bits = 0;
    for (int number = 1; number <= 64; number++)
        bits |= (unsigned long long)(sigismember(set, number) == 1) << (number - 1);
    return bits;
}

static inline void print_mask(const char *when)
{
    sigset_t mask, pending;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    sigpending(&pending);
    printf("%s: blocked %llx, pending %llx\n", when, bits_of(&mask), bits_of(&pending));
}

static inline sigset_t block_all(void)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    return all;
}

/* Those that a program can catch, and that do not discard one another. */
static inline int is_ordinary_signal(int number)
{
    return number != SIGKILL && number != SIGSTOP && number != SIGCONT &&
           (number < 32 || number >= SIGRTMIN);
}
