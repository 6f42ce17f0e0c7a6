/* Work of a known size, for programs whose profile is known in advance. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define NOINLINE __attribute__((noinline))
/* After a call, this keeps it from becoming a jump, and so keeps the caller's frame. */
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")

#define REQUIRE(condition)                                           \
    do {                                                             \
        if (!(condition)) {                                          \
            printf("FAILED at line %d: %s\n", __LINE__, #condition); \
            exit(99);                                                \
        }                                                            \
    } while (0)

static inline __attribute__((always_inline, no_instrument_function)) double
seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Macros, so that the time is the enclosing function's own even in a report with inlined frames. */
#define SPIN(count)                                \
    for (long spins = (count); spins > 0; spins--) \
    __asm__ volatile("" : "+r"(spins))

/* A virtual machine's host can stall a core, and the CPU clock then jumps with no work done. */
#define LONGEST_STEP 0.005

struct cpu_budget {
    double seconds_left;
    double last_reading;
};

static inline __attribute__((always_inline, no_instrument_function)) void
charge_step(struct cpu_budget *budget)
{
    double step = seconds_on(CLOCK_THREAD_CPUTIME_ID) - budget->last_reading;
    budget->last_reading += step;
    budget->seconds_left -= step < LONGEST_STEP ? step : LONGEST_STEP;
}

/* Repeats a brief statement. By the thread's CPU clock, so the answer holds on a busy machine. */
#define FOR_CPU_SECONDS(seconds)                                                      \
    for (struct cpu_budget budget = {(seconds), seconds_on(CLOCK_THREAD_CPUTIME_ID)}; \
         budget.seconds_left > 0; charge_step(&budget))

#define BURN(seconds)         \
    FOR_CPU_SECONDS (seconds) \
    SPIN(500000)

/* Prints what a statement took by the program's own clock, which a busy machine stretches too. */
#define TIMED(name)                                  \
    for (struct {                                    \
             double began;                           \
             int is_done;                            \
         } timer = {seconds_on(CLOCK_MONOTONIC), 0}; \
         !timer.is_done;                             \
         timer.is_done = printf("%s %f\n", name, seconds_on(CLOCK_MONOTONIC) - timer.began))

#define DEFINE_BURNER(name)             \
    NOINLINE void name(double seconds); \
    void name(double seconds)           \
    {                                   \
        BURN(seconds);                  \
        __asm__ volatile("# " #name);   \
    }

/* A program that holds several cases runs the one that its first argument names. */
struct test_case {
    const char *name;
    void (*run)(char **arguments);
};

#define CASE(name)  \
    {               \
#name, name \
    }

#define RUN_CASES(...)                                                  \
    int main(int argc, char **argv)                                     \
    {                                                                   \
        static const struct test_case cases[] = {__VA_ARGS__};          \
        setvbuf(stdout, NULL, _IOLBF, 0);                               \
        for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)     \
            if (argc < 2) {                                             \
                puts(cases[i].name);                                    \
            } else if (__builtin_strcmp(argv[1], cases[i].name) == 0) { \
                cases[i].run(argv);                                     \
                return 0;                                               \
            }                                                           \
        return argc < 2 ? 0 : 98;                                       \
    }
