/* Programs that were linked against another glibc than they run on. */
#include <dlfcn.h>
#include <spawn.h>
#include <sys/syscall.h>

#include "awkward.h"

#ifdef __x86_64__
#define FIRST_VERSION "GLIBC_2.2.5"
#else
#define FIRST_VERSION "GLIBC_2.17"
#endif

#define FIRST(name)                \
    __typeof__(name) first_##name; \
    __asm__(".symver first_" #name ", " #name "@" FIRST_VERSION)

FIRST(pthread_create);
FIRST(pthread_kill);
FIRST(pthread_sigmask);
FIRST(posix_spawn);
FIRST(posix_spawnp);

static volatile sig_atomic_t received, is_done, spinner;

static void count(int number)
{
    received++;
}

static void *work_and_spin(void *unused)
{
    WORK();
    spinner = (int)syscall(SYS_gettid);
    while (!is_done)
        continue;
    return unused;
}

static void kills_in_both_ways(void)
{
    pthread_t other;
    signal(SIGURG, count);
    REQUIRE(first_pthread_create(&other, NULL, work_and_spin, NULL) == 0);
    for (int sent = 1; sent <= 300 || !spinner; sent++) {
        REQUIRE(first_pthread_kill(other, SIGURG) == 0);
        while (received < sent)
            usleep(1);
    }
    is_done = 1;
    while (syscall(SYS_tgkill, getpid(), spinner, 0) == 0)
        usleep(100);
    printf("to one that has ended: %d %d, first version %d %d\n", pthread_kill(other, 0),
           pthread_kill(other, SIGURG), first_pthread_kill(other, 0),
           first_pthread_kill(other, SIGURG));
    pthread_join(other, NULL);
}

/* Only the first versions give a file without "#!" to the shell. */
static void spawns_in_both_ways(void)
{
    __typeof__(posix_spawn) *ways[] = {posix_spawn, posix_spawnp, first_posix_spawn,
                                       first_posix_spawnp};
    int script = open("script", O_CREAT | O_WRONLY, 0700);
    REQUIRE(dprintf(script, "exit 7\n") > 0 && close(script) == 0);
    for (size_t i = 0; i < sizeof ways / sizeof ways[0]; i++) {
        pid_t child;
        int error = ways[i](&child, "./script", NULL, NULL, (char *[]){"script", NULL}, environ);
        printf("error %d, status %x\n", error, error ? 0 : status_of(child));
    }
}

static void first_versions(char **arguments)
{
    kills_in_both_ways();
    sigset_t all = block_all(), seen;
    first_pthread_sigmask(SIG_UNBLOCK, &all, &seen);
    printf("%llx\n", bits_of(&seen));
    spawns_in_both_ways();
    /* These three came with one release. */
    if (!dlsym(RTLD_DEFAULT, "close_range"))
        REQUIRE(!dlsym(RTLD_DEFAULT, "_Fork") && !dlsym(RTLD_DEFAULT, "execveat"));
}

static pthread_barrier_t both;

static void *meet_twice(void *unused)
{
    pthread_barrier_wait(&both);
    pthread_barrier_wait(&both);
    return unused;
}

/* Both go through glibc's list of threads, which a second libpthread in the process breaks. */
static void visits_every_thread(char **arguments)
{
    pthread_t other;
    pthread_barrier_init(&both, NULL, 2);
    pthread_create(&other, NULL, meet_twice, NULL);
    pthread_barrier_wait(&both);
    printf("%d\n", setgid(getgid()));
    pid_t child = fork();
    if (child == 0)
        _exit(setgid(getgid()));
    printf("%x\n", status_of(child));
    pthread_barrier_wait(&both);
    pthread_join(other, NULL);
    WORK();
}

RUN_CASES(CASE(first_versions), CASE(visits_every_thread))
