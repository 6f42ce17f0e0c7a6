/* Threads and processes with known shares of the CPU time. */
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include "../burn.h"

DEFINE_BURNER(in_constructor)
DEFINE_BURNER(in_early_thread)
DEFINE_BURNER(in_main)
DEFINE_BURNER(in_worker)
DEFINE_BURNER(in_c11_thread)
DEFINE_BURNER(in_key_destructor)
DEFINE_BURNER(in_exit_handler)
DEFINE_BURNER(in_child)

static void *early_thread(void *unused)
{
    in_early_thread(0.2);
    return unused;
}

__attribute__((constructor)) static void before_main(int argc, char **argv)
{
    if (argc < 2 || __builtin_strcmp(argv[1], "whole_life") != 0)
        return;
    pthread_t thread;
    pthread_create(&thread, NULL, early_thread, NULL);
    in_constructor(0.2);
    pthread_join(thread, NULL);
}

static void destroy_key(void *value)
{
    in_key_destructor(0.2);
}

static void *worker(void *key)
{
    pthread_setspecific(*(pthread_key_t *)key, key);
    in_worker(0.2);
    pthread_exit(NULL);
}

static int c11_thread(void *unused)
{
    in_c11_thread(0.2);
    return 0;
}

static void at_end(void)
{
    in_exit_handler(0.2);
}

static void whole_life(char **arguments)
{
    pthread_key_t key;
    pthread_t posix;
    thrd_t c11;
    pthread_key_create(&key, destroy_key);
    pthread_create(&posix, NULL, worker, &key);
    thrd_create(&c11, c11_thread, NULL);
    in_main(0.2);
    pthread_join(posix, NULL);
    thrd_join(c11, NULL);
    atexit(at_end);
}

static NOINLINE void *brief(void *unused)
{
    SPIN(500000);
    return unused;
}

static void brief_threads(char **arguments)
{
    while (seconds_on(CLOCK_PROCESS_CPUTIME_ID) < 1.5) {
        pthread_t thread;
        REQUIRE(pthread_create(&thread, NULL, brief, NULL) == 0);
        pthread_join(thread, NULL);
    }
}

static void forks(char **arguments)
{
    in_main(0.2);
    pid_t child = fork();
    if (child == 0) {
        in_child(0.2);
        _exit(0);
    }
    in_main(0.2);
    waitpid(child, NULL, 0);
    REQUIRE(system("true") == 0);
}

/* Each further argument is a library whose `enter` works for 0.2 s. */
static void plugins(char **arguments)
{
    for (char **path = arguments + 2; *path; path++) {
        void *library = dlopen(*path, RTLD_NOW);
        REQUIRE(library);
        void (*enter)(double) = (void (*)(double))dlsym(library, "enter");
        printf("%p\n", (void *)enter);
        enter(0.2);
        dlclose(library);
    }
}

DEFINE_BURNER(crowd_work)

static void *work_in_crowd(void *barrier)
{
    pthread_barrier_wait(barrier);
    crowd_work(0.006);
    pthread_barrier_wait(barrier);
    return NULL;
}

static void thousand(char **arguments)
{
    (void)arguments;
    static pthread_t threads[1000];
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 1000);
    for (int i = 0; i < 1000; i++)
        REQUIRE(pthread_create(&threads[i], NULL, work_in_crowd, &barrier) == 0);
    for (int i = 0; i < 1000; i++)
        pthread_join(threads[i], NULL);
}

RUN_CASES(CASE(thousand), CASE(whole_life), CASE(brief_threads), CASE(forks), CASE(plugins))
