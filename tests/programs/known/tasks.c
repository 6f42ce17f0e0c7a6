/* OpenMP tasks that run long after their makers have returned, and on other threads. */
#include <omp.h>

#include "../burn.h"

DEFINE_BURNER(kernel)

#define CALLER(name, callee)          \
    NOINLINE void name(void);         \
    void name(void)                   \
    {                                 \
        callee;                       \
        __asm__ volatile("# " #name); \
    }

static NOINLINE void make_tasks(int count)
{
    for (int i = 0; i < count; i++) {
#pragma omp task
        {
            kernel(0.01);
            KEEP_FRAME();
        }
    }
    KEEP_FRAME();
}

static NOINLINE void make_loop(void)
{
#pragma omp taskloop grainsize(1) nogroup
    for (int i = 0; i < 10; i++) {
        kernel(0.01);
        KEEP_FRAME();
    }
    KEEP_FRAME();
}

static NOINLINE void make_wide_loop(unsigned long long count)
{
#pragma omp taskloop grainsize(1)
    for (unsigned long long i = 0; i < count; i++) {
        kernel(0.01);
        KEEP_FRAME();
    }
    KEEP_FRAME();
}

CALLER(assemble, make_tasks(10))
CALLER(solve, make_tasks(20))

static NOINLINE void make_nested(void)
{
#pragma omp task untied
    {
        assemble();
        KEEP_FRAME();
    }
    KEEP_FRAME();
}

static volatile unsigned long long ten = 10;

static void makers(char **arguments)
{
#pragma omp parallel num_threads(2)
#pragma omp single nowait
    {
        make_wide_loop(ten);
        assemble();
        solve();
        make_loop();
        make_nested();
        KEEP_FRAME();
    }
    KEEP_FRAME();
}

static long halves(int depth);

#define COUNT_IN_TASK(count, call) _Pragma("omp task shared(counts)") counts[count] = call

/* With halves() it makes some 100,000 tasks, each on a path of its own. */
static NOINLINE long fifths(int depth)
{
    long counts[5];
    COUNT_IN_TASK(0, halves(depth));
    COUNT_IN_TASK(1, halves(depth));
    COUNT_IN_TASK(2, halves(depth));
    COUNT_IN_TASK(3, halves(depth));
    counts[4] = halves(depth);
#pragma omp taskwait
    return counts[0] + counts[1] + counts[2] + counts[3] + counts[4];
}

static NOINLINE long halves(int depth)
{
    if (!depth) {
        SPIN(10000);
        return 1;
    }
    long counts[2];
    COUNT_IN_TASK(0, fifths(depth - 1));
    COUNT_IN_TASK(1, fifths(depth - 1));
#pragma omp taskwait
    return counts[0] + counts[1];
}

static void recursion(char **arguments)
{
#pragma omp parallel num_threads(2)
#pragma omp single
    printf("%ld\n", halves(5));
    KEEP_FRAME();
}

/* The same makers in a row, which are no recursion. */
static NOINLINE void spawn(void (*next)(void))
{
#pragma omp task firstprivate(next)
    {
        next();
        KEEP_FRAME();
    }
    KEEP_FRAME();
}

CALLER(third, kernel(0.1))
CALLER(second, spawn(third))
CALLER(first, spawn(second))

static void chain(char **arguments)
{
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        spawn(first);
        KEEP_FRAME();
    }
    KEEP_FRAME();
}

/* 4^7 paths lead to its task. */
#define LEVEL(name, next)                \
    static NOINLINE void name(long *sum) \
    {                                    \
        next(sum);                       \
        next(sum);                       \
        next(sum);                       \
        next(sum);                       \
        KEEP_FRAME();                    \
    }

static NOINLINE void add_in_task(long *sum)
{
#pragma omp task
#pragma omp atomic
    ++*sum;
    KEEP_FRAME();
}

LEVEL(level1, add_in_task)
LEVEL(level2, level1)
LEVEL(level3, level2)
LEVEL(level4, level3)
LEVEL(level5, level4)
LEVEL(level6, level5)
LEVEL(level7, level6)

static void many_paths(char **arguments)
{
    long sum = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
    level7(&sum);
    printf("%ld\n", sum);
}

static NOINLINE void timed_tasks(double *seconds)
{
    for (int i = 0; i < 10; i++) {
#pragma omp task firstprivate(seconds)
        {
            double began = seconds_on(CLOCK_MONOTONIC);
            kernel(0.01);
#pragma omp atomic
            *seconds += seconds_on(CLOCK_MONOTONIC) - began;
        }
    }
}

static NOINLINE void at_the_end(double *seconds)
{
#pragma omp parallel num_threads(2)
#pragma omp master
    timed_tasks(seconds);
    KEEP_FRAME();
}

/* Tasks run in a barrier, in a wait for them, and at the region's end. Prints their seconds, and
 * those of the threads in the first two. */
static void in_waits(char **arguments)
{
    double in_tasks[3] = {0}, in_waits = 0;
#pragma omp parallel num_threads(2) reduction(+ : in_waits)
    {
        double began = seconds_on(CLOCK_MONOTONIC);
#pragma omp single
        timed_tasks(&in_tasks[0]);
        timed_tasks(&in_tasks[1]);
#pragma omp taskwait
#pragma omp barrier
        in_waits = seconds_on(CLOCK_MONOTONIC) - began;
    }
    at_the_end(&in_tasks[2]);
    printf("%f %f %f\n", in_tasks[0] + in_tasks[1], in_tasks[2], in_waits);
}

RUN_CASES(CASE(in_waits), CASE(makers), CASE(recursion), CASE(chain), CASE(many_paths))
