/* Loops that call nothing but what prun wraps, a stack that is dear to walk, and waits in OpenMP.
 */
#include <pat_api.h>
#include <pthread.h>
#include <unistd.h>

#include "../burn.h"

/* It reads the clock too seldom for that to show. */
#define FOR_A_WHILE       \
    FOR_CPU_SECONDS (0.3) \
        for (int round = 0; round < 20000; round++)

static void regions(char **arguments)
{
    FOR_A_WHILE
    {
        PAT_region_begin(1, "a region with a name of some length");
        PAT_region_end(1);
    }
}

static void locks(char **arguments)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    FOR_A_WHILE
    {
        pthread_mutex_lock(&lock);
        pthread_mutex_unlock(&lock);
    }
}

static void allocations(char **arguments)
{
    FOR_A_WHILE
    {
        void *volatile block = malloc(64);
        free(block);
    }
}

static void writes(char **arguments)
{
    FILE *null = fopen("/dev/null", "w");
    FOR_A_WHILE
    fwrite("prun", 2, 2, null);
    fclose(null);
}

DEFINE_BURNER(at_the_bottom)

static NOINLINE void descend(int levels)
{
    if (levels)
        descend(levels - 1);
    else
        at_the_bottom(0.3);
    KEEP_FRAME();
}

static void deep(char **arguments)
{
    descend(2000);
}

static NOINLINE void nap(void)
{
    usleep(50000);
    KEEP_FRAME();
}

static NOINLINE void opener(void)
{
#pragma omp parallel num_threads(2)
    {
        nap();
#pragma omp task
        nap();
    }
    KEEP_FRAME();
}

static void parallel_naps(char **arguments)
{
    opener();
    KEEP_FRAME();
}

RUN_CASES(CASE(regions), CASE(locks), CASE(allocations), CASE(writes), CASE(deep),
          CASE(parallel_naps))
