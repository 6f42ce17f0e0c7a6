/* Stands in for a BLAS with threads of its own, which share 0.6 s of work. */
#include <pthread.h>

#include "../burn.h"

enum { MOST_THREADS = 8 };

void dgemm_(int threads);

static NOINLINE void *kernel(void *seconds)
{
    BURN(*(double *)seconds);
    return NULL;
}

void dgemm_(int threads)
{
    pthread_t workers[MOST_THREADS];
    double seconds = 0.6 / threads;
    for (int i = 1; i < threads; i++)
        REQUIRE(pthread_create(&workers[i], NULL, kernel, &seconds) == 0);
    kernel(&seconds);
    for (int i = 1; i < threads; i++)
        pthread_join(workers[i], NULL);
}
