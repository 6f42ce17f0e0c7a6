/* Three threads, of which two yield to each other between the input's first and second line. The
 * third line ends it. Run it on one core. */
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <unistd.h>

#include "../burn.h"

static sem_t start;
static atomic_bool is_over;

static void *yield_meanwhile(void *unused)
{
    sem_wait(&start);
    while (!is_over)
        sched_yield();
    pause();
    return unused;
}

int main(void)
{
    pthread_t thread;
    sem_init(&start, 0, 0);
    for (int i = 0; i < 2; i++)
        REQUIRE(pthread_create(&thread, NULL, yield_meanwhile, NULL) == 0);
    dprintf(STDOUT_FILENO, "started\n");
    getchar();
    sem_post(&start);
    sem_post(&start);
    getchar();
    is_over = 1;
    return getchar() != '\n';
}
