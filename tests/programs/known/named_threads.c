/* Threads that get their names in each of the usual ways, and one that gets none. */
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "../burn.h"

DEFINE_BURNER(in_worker)
DEFINE_BURNER(in_writer)
DEFINE_BURNER(in_unnamed)

static pthread_barrier_t named;

static void *worker(void *seconds)
{
    pthread_barrier_wait(&named);
    in_worker(*(double *)seconds);
    return NULL;
}

static void *writer(void *unused)
{
    prctl(PR_SET_NAME, "<b>\"\xff\n,");
    in_writer(0.1);
    return unused;
}

static void *sleeper(void *unused)
{
    pthread_setname_np(pthread_self(), "sleeper");
    pause();
    return unused;
}

static void *unnamed(void *unused)
{
    in_unnamed(0.1);
    return unused;
}

int main(void)
{
    double seconds[] = {0.1, 0.2};
    pthread_t asleep, threads[4];
    pthread_barrier_init(&named, NULL, 3);
    REQUIRE(pthread_create(&asleep, NULL, sleeper, NULL) == 0);
    for (int i = 0; i < 2; i++) {
        REQUIRE(pthread_create(&threads[i], NULL, worker, &seconds[i]) == 0);
        REQUIRE(pthread_setname_np(threads[i], i ? "worker-10" : "worker-9") == 0);
    }
    pthread_barrier_wait(&named);
    REQUIRE(pthread_create(&threads[2], NULL, writer, NULL) == 0);
    REQUIRE(pthread_create(&threads[3], NULL, unnamed, NULL) == 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}
