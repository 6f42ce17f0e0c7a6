/* Prints the microseconds that it takes to start and join a thread, in the quickest batch. */
#include <pthread.h>

#include "../programs/burn.h"

enum { BATCHES = 20, THREADS_IN_BATCH = 50 };

static void *do_nothing(void *unused)
{
    return unused;
}

int main(void)
{
    double best = 1;
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = seconds_on(CLOCK_MONOTONIC);
        for (int i = 0; i < THREADS_IN_BATCH; i++) {
            pthread_t thread;
            REQUIRE(pthread_create(&thread, NULL, do_nothing, NULL) == 0 &&
                    pthread_join(thread, NULL) == 0);
        }
        double took = seconds_on(CLOCK_MONOTONIC) - start;
        best = took < best ? took : best;
    }
    printf("%f\n", 1e6 * best / THREADS_IN_BATCH);
    return 0;
}
