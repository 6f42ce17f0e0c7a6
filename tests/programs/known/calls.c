/* Known numbers of calls and bytes, for -g io, heap and pthread. */
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "../burn.h"

static char buffer[4096];

static NOINLINE void write_blocks(void)
{
    int fd = open("blocks.dat", O_WRONLY | O_CREAT, 0600);
    for (int i = 0; i < 100; i++)
        REQUIRE(write(fd, buffer, 4096) == 4096);
    close(fd);
}

/* The same descriptor as before, for another file. */
static NOINLINE void print_lines(void)
{
    FILE *file = fopen("lines.txt", "w");
    for (int i = 0; i < 50; i++)
        fprintf(file, "%3d %.2f %d %d %d %d %s\n", i, 0.5, 1, 2, 3, 4, "end");
    REQUIRE(fwrite(buffer, 10, 7, file) == 7);
    fclose(file);
}

static NOINLINE void read_back(void)
{
    int fd = open("blocks.dat", O_RDONLY);
    while (read(fd, buffer, 1000) > 0)
        continue;
    close(fd);
}

static void io(char **arguments)
{
    write_blocks();
    print_lines();
    read_back();
}

static void *volatile kept[20000];

static NOINLINE void large_and_freed_early(void)
{
    kept[0] = malloc(30000000);
    free(kept[0]);
    KEEP_FRAME();
}

static NOINLINE void large_at_peak(void)
{
    kept[0] = calloc(1000, 25000);
}

static NOINLINE void small_at_peak(void)
{
    for (int i = 1; i <= 10000; i++)
        kept[i] = malloc(1000);
}

static NOINLINE void growing_after_peak(void)
{
    kept[0] = NULL;
    for (int i = 1; i <= 10; i++)
        kept[0] = realloc(kept[0], 100000UL * i);
}

static void heap(char **arguments)
{
    large_and_freed_early();
    large_at_peak();
    small_at_peak();
    for (int i = 0; i <= 10000; i++)
        free(kept[i]);
    growing_after_peak();
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static volatile int stage;

static void *hold_things_up(void *unused)
{
    pthread_mutex_lock(&lock);
    stage = 1;
    usleep(300000);
    pthread_mutex_unlock(&lock);
    usleep(200000);
    pthread_mutex_lock(&lock);
    stage = 2;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
    usleep(400000);
    return unused;
}

/* 0.3 s for the lock, 0.2 s for the condition and 0.4 s for the thread. */
static void waits(char **arguments)
{
    pthread_t other;
    pthread_create(&other, NULL, hold_things_up, NULL);
    while (!stage)
        usleep(100);
    TIMED("pthread_mutex_lock") pthread_mutex_lock(&lock);
    while (stage < 2)
        TIMED("pthread_cond_wait") pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
    TIMED("pthread_join") pthread_join(other, NULL);
    KEEP_FRAME();
}

RUN_CASES(CASE(io), CASE(heap), CASE(waits))
