/* System calls, descriptors and thread state that must be as they are without a profiler. */
#include <dirent.h>
#include <fenv.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/syscall.h>

#include "awkward.h"

static void no_interrupted_waits(char **arguments)
{
    int epoll = epoll_create1(0), interrupted = 0;
    sem_t never;
    sem_init(&never, 0, 0);
    for (int i = 0; i < 150; i++) {
        struct timespec brief = {0, 50000}, soon;
        struct epoll_event event;
        SPIN(100000);
        interrupted += nanosleep(&brief, NULL) != 0;
        SPIN(100000);
        interrupted += poll(NULL, 0, i % 8 == 0) != 0;
        SPIN(100000);
        interrupted += select(0, NULL, NULL, NULL, &(struct timeval){0, 50}) != 0;
        SPIN(100000);
        interrupted += epoll_wait(epoll, &event, 1, i % 8 == 0) != 0;
        clock_gettime(CLOCK_REALTIME, &soon);
        soon.tv_nsec += soon.tv_nsec < 999000000 ? 50000 : 0;
        interrupted += sem_timedwait(&never, &soon) != 0 && errno == EINTR;
    }
    WORK();
    printf("%d interrupted\n", interrupted);
}

static void no_short_reads(char **arguments)
{
    enum { SIZE = 8 << 20 };
    char *buffer = malloc(SIZE);
    int zero = open("/dev/zero", O_RDONLY), noise = open("/dev/urandom", O_RDONLY), short_reads = 0;
    for (int i = 0; i < 40; i++) {
        short_reads += read(zero, buffer, SIZE) != SIZE;
        SPIN(100000);
        short_reads += read(noise, buffer, SIZE / 16) != SIZE / 16;
    }
    free(buffer);
    WORK();
    printf("%d short\n", short_reads);
}

static void errno_is_kept(char **arguments)
{
    volatile int *error = &errno;
    printf("errno starts as %d\n", *error);
    *error = 4242;
    for (long i = 0; i < 50000000; i++)
        REQUIRE(*error == 4242);
    WORK();
    REQUIRE(*error == 4242);
}

static int *_Atomic shared_word;

static void *add_to_shared_word(void *unused)
{
    while (!shared_word)
        continue;
    for (int i = 0; i < 3000000; i++)
        __atomic_fetch_add(shared_word, 1, __ATOMIC_RELAXED);
    shared_word = NULL;
    return unused;
}

/* On x86-64 this variable lies where syscall()'s seventh argument would. */
static NOINLINE int count_during_calls(void)
{
    _Alignas(16) int word[2] = {0};
    for (shared_word = word; shared_word;)
        syscall(SYS_getppid);
    // NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): the other thread has cleared it
    return __atomic_load_n(word, __ATOMIC_RELAXED);
}

static void callers_stack_is_kept(char **arguments)
{
    pthread_t other;
    pthread_create(&other, NULL, add_to_shared_word, NULL);
    printf("%d\n", count_during_calls());
    pthread_join(other, NULL);
    WORK();
}

static void *use_keys(void *unused)
{
    pthread_key_t keys[8];
    for (long i = 0; i < 8; i++) {
        REQUIRE(pthread_key_create(&keys[i], NULL) == 0 && !pthread_getspecific(keys[i]));
        pthread_setspecific(keys[i], (void *)(i + 100));
    }
    WORK();
    for (int i = 0; i < 8; i++)
        printf("key %d holds %ld\n", i, (long)pthread_getspecific(keys[i]));
    return unused;
}

static void keys_are_kept(char **arguments)
{
    use_keys(NULL);
    run_threads(1, use_keys, NULL);
}

static void floating_point_is_kept(char **arguments)
{
    WORK();
    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    SPIN(50000000);
    int flags = fetestexcept(FE_ALL_EXCEPT);
    long double extended = 0;
    double sum = 0;
    for (int i = 1; i < 10000000; i++) {
        sum += 1.0 / i;
        extended += 1.0L / i;
    }
    printf("%a %La, flags %d, rounding %d\n", sum, extended, flags, fegetround());
}

static void descriptors_are_as_inherited(char **arguments)
{
    WORK();
    DIR *folder = opendir("/proc/self/fd");
    for (struct dirent *entry; (entry = readdir(folder));)
        puts(entry->d_name);
    closedir(folder);
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    printf("next %d, limit %ld\n", dup(0), (long)files.rlim_cur);
}

static void close_from(int first)
{
    for (int fd = first; fd < FD_SETSIZE; fd++)
        close(fd);
}

static void closes_every_descriptor(char **arguments)
{
    close_from(3);
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    for (int i = 0; i < 2000; i++) {
        int back = -1;
        REQUIRE(write(ends[1], &i, sizeof i) == sizeof i);
        SPIN(50000);
        REQUIRE(read(ends[0], &back, sizeof back) == sizeof back && back == i);
    }
    printf("pipe %d %d\n", ends[0], ends[1]);
    close_from(0);
    WORK();
}

static void overwrites_every_descriptor(char **arguments)
{
    int file = memfd_create("bait", 0);
    for (int fd = 3; fd < 1024; fd++)
        dup2(file, fd);
    WORK();
    printf("%ld bytes written by others\n", (long)lseek(file, 0, SEEK_END));
}

static pthread_barrier_t everyone;

static void *meet_and_open(void *number)
{
    SPIN(200000);
    pthread_barrier_wait(&everyone);
    if (!number) {
        int fd = open("/dev/null", O_RDONLY);
        printf("opened %d\n", fd);
        WORK();
    }
    pthread_barrier_wait(&everyone);
    return NULL;
}

static void more_threads_than_descriptors(char **arguments)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){16, 16});
    pthread_barrier_init(&everyone, NULL, 300);
    run_threads(300, meet_and_open, NULL);
}

static void *do_nothing(void *unused)
{
    return unused;
}

static void ten_thousand_threads(char **arguments)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){256, 256});
    for (int i = 0; i < 1000; i++)
        run_threads(10, do_nothing, NULL);
    WORK();
    int mappings = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    for (int letter; (letter = fgetc(maps)) != EOF;)
        mappings += letter == '\n';
    fclose(maps);
    REQUIRE(mappings < 500);
}

static void say_cleaned(void *text)
{
    puts(text);
}

static void *spin_until_cancelled(void *unused)
{
    pthread_cleanup_push(say_cleaned, "cleaned");
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    for (;;)
        SPIN(1000);
    pthread_cleanup_pop(0);
    return unused;
}

static void cancels_threads(char **arguments)
{
    for (int i = 0; i < 10; i++) {
        pthread_t thread;
        void *result;
        pthread_create(&thread, NULL, spin_until_cancelled, NULL);
        work(0.008);
        pthread_cancel(thread);
        pthread_join(thread, &result);
        REQUIRE(result == PTHREAD_CANCELED);
    }
}

static void *outlive_main(void *unused)
{
    WORK();
    puts("last one out");
    return unused;
}

static void main_thread_leaves_first(char **arguments)
{
    pthread_t thread;
    pthread_create(&thread, NULL, outlive_main, NULL);
    pthread_exit(NULL);
}

RUN_CASES(CASE(no_interrupted_waits), CASE(no_short_reads), CASE(errno_is_kept),
          CASE(callers_stack_is_kept), CASE(keys_are_kept), CASE(floating_point_is_kept),
          CASE(descriptors_are_as_inherited), CASE(closes_every_descriptor),
          CASE(overwrites_every_descriptor), CASE(more_threads_than_descriptors),
          CASE(ten_thousand_threads), CASE(cancels_threads), CASE(main_thread_leaves_first))
