/* switch_cost pipe|yield|futex COUNT: two processes or threads take turns COUNT times. Run it on
 * one core. */
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../programs/burn.h"

static long count;
static sem_t turns[2];

static void pass_bytes(void)
{
    int there[2], back[2];
    char byte = 0;
    REQUIRE(pipe(there) == 0 && pipe(back) == 0);
    bool is_child = fork() == 0;
    for (long i = 0; i < count; i++)
        REQUIRE(is_child ? read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1
                         : write(there[1], &byte, 1) == 1 && read(back[0], &byte, 1) == 1);
    if (is_child)
        _exit(0);
    wait(NULL);
}

static void yield_to_each_other(void)
{
    bool is_child = fork() == 0;
    for (long i = 0; i < count; i++)
        sched_yield();
    if (is_child)
        _exit(0);
    wait(NULL);
}

static void *take_turns(void *turn)
{
    sem_t *own = turn, *other = own == turns ? turns + 1 : turns;
    for (long i = 0; i < count; i++) {
        sem_wait(own);
        sem_post(other);
    }
    return NULL;
}

static void wake_each_other(void)
{
    pthread_t partner;
    sem_init(turns, 0, 1);
    sem_init(turns + 1, 0, 0);
    REQUIRE(pthread_create(&partner, NULL, take_turns, turns + 1) == 0);
    take_turns(turns);
    pthread_join(partner, NULL);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    count = strtol(argv[2], NULL, 10);
    if (strcmp(argv[1], "pipe") == 0)
        pass_bytes();
    else if (strcmp(argv[1], "yield") == 0)
        yield_to_each_other();
    else
        wake_each_other();
    return 0;
}
