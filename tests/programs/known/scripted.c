/* Does what the script in its first argument says, and prints what each step took by its own
 * clocks. A line of the script is: THREAD ACTION VARIANT AMOUNT TIMES DEPTH RELAY... The thread
 * reaches the action through those relays, so that each line can have a stack of its own. Thread -1
 * is the main one again, after the others have ended. */
#include <alloca.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <unistd.h>

#include "../burn.h"

enum {
    MOST_STEPS = 16384,
    MOST_THREADS = 8,
    DEEPEST = 64,
    MOST_BLOCKS = 4096,
    LONGEST_WRITE = 8192
};

struct clocks {
    double wall, cpu, queued;
};

struct thread {
    pthread_t id;
    int number, schedstat, timer, file;
    FILE *stream;
    void *kept[MOST_BLOCKS];
    int kept_count;
};

struct step {
    struct thread *thread;
    int thread_number, action, variant, depth, relays[DEEPEST];
    long amount, times; /* microseconds or bytes, and how often */
    struct clocks took;
};

typedef void step_function(struct step *step, int level);

static struct step steps[MOST_STEPS];
static int step_count;
static struct thread threads[MOST_THREADS];

/* A bare system call, which -g io does not count. */
static double seconds_queued(int schedstat)
{
    char text[80] = "", *rest;
    REQUIRE(syscall(SYS_pread64, schedstat, text, sizeof text - 1, 0) > 0);
    REQUIRE(strtod(text, &rest) >= 0);
    return 1e-9 * strtod(rest, NULL);
}

/* Adds the clocks to the step's, times `sign`. They are read again if the thread lost its core
 * between them. */
static void read_clocks(struct step *step, double sign)
{
    struct clocks now;
    do {
        now.queued = seconds_queued(step->thread->schedstat);
        now.cpu = seconds_on(CLOCK_THREAD_CPUTIME_ID);
        now.wall = seconds_on(CLOCK_MONOTONIC);
    } while (seconds_queued(step->thread->schedstat) != now.queued);
    step->took.queued += sign * now.queued;
    step->took.cpu += sign * now.cpu;
    step->took.wall += sign * now.wall;
}

static NOINLINE void compute(struct step *step, int level)
{
    (void)level;
    read_clocks(step, -1);
    for (double until = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 1e-6 * (double)step->amount;
         seconds_on(CLOCK_THREAD_CPUTIME_ID) < until;)
        SPIN(200000);
    read_clocks(step, 1);
    KEEP_FRAME();
}

static struct timespec later_by(struct timespec length)
{
    struct timespec when;
    clock_gettime(CLOCK_REALTIME, &when);
    when.tv_nsec += length.tv_nsec;
    when.tv_sec += length.tv_sec + when.tv_nsec / 1000000000;
    when.tv_nsec %= 1000000000;
    return when;
}

static NOINLINE void wait_once(struct step *step, int level)
{
    (void)level;
    struct timespec length = {step->amount / 1000000, step->amount % 1000000 * 1000};
    struct timespec deadline = later_by(length);
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    sem_t semaphore;
    uint64_t expiries;
    REQUIRE(sem_init(&semaphore, 0, 0) == 0 && pthread_mutex_lock(&mutex) == 0);
    read_clocks(step, -1);
    if (step->variant == 0)
        REQUIRE(nanosleep(&length, NULL) == 0);
    else if (step->variant == 1)
        REQUIRE(ppoll(NULL, 0, &length, NULL) == 0);
    else if (step->variant == 2)
        REQUIRE(pselect(0, NULL, NULL, NULL, &length, NULL) == 0);
    else if (step->variant == 3)
        REQUIRE(pthread_cond_timedwait(&condition, &mutex, &deadline) == ETIMEDOUT);
    else if (step->variant == 4)
        REQUIRE(sem_timedwait(&semaphore, &deadline) == -1 && errno == ETIMEDOUT);
    else
        REQUIRE(timerfd_settime(step->thread->timer, 0, &(struct itimerspec){.it_value = length},
                                NULL) == 0 &&
                read(step->thread->timer, &expiries, sizeof expiries) == sizeof expiries);
    read_clocks(step, 1);
    REQUIRE(pthread_mutex_unlock(&mutex) == 0);
}

#define NEW_BLOCK(step, block)                                          \
    do {                                                                \
        if ((step)->variant == 0)                                       \
            (block) = malloc((step)->amount);                           \
        else if ((step)->variant == 1)                                  \
            (block) = calloc(1, (step)->amount);                        \
        else                                                            \
            REQUIRE(posix_memalign(&(block), 64, (step)->amount) == 0); \
        __asm__ volatile("" ::"r"(block) : "memory");                   \
    } while (0)

static NOINLINE void keep_block(struct step *step, int level)
{
    (void)level;
    REQUIRE(step->thread->kept_count < MOST_BLOCKS);
    NEW_BLOCK(step, step->thread->kept[step->thread->kept_count]);
    step->thread->kept_count++;
}

static NOINLINE void borrow_block(struct step *step, int level)
{
    (void)level;
    void *block;
    NEW_BLOCK(step, block);
    free(block);
    KEEP_FRAME();
}

/* The one that the thread kept last. */
static NOINLINE void release_block(struct step *step, int level)
{
    (void)level;
    REQUIRE(step->thread->kept_count > 0);
    free(step->thread->kept[--step->thread->kept_count]);
    KEEP_FRAME();
}

static NOINLINE void write_bytes(struct step *step, int level)
{
    (void)level;
    static char bytes[LONGEST_WRITE];
    size_t size = step->amount;
    struct iovec halves[] = {{bytes, size / 2}, {bytes, size - size / 2}};
    REQUIRE(size <= sizeof bytes);
    long written = step->variant == 0   ? write(step->thread->file, bytes, size)
                   : step->variant == 1 ? pwrite(step->thread->file, bytes, size, 0)
                   : step->variant == 2 ? writev(step->thread->file, halves, 2)
                                        : (long)fwrite(bytes, 1, size, step->thread->stream);
    REQUIRE(written == step->amount);
}

/* The first six have frames of one size, so that stacks differ in nothing but return addresses. */
#define RELAYS(X) X(0, 0) X(1, 0) X(2, 0) X(3, 0) X(4, 0) X(5, 0) X(6, 200) X(7, 3000)
#define DECLARE_RELAY(number, room) static step_function relay_##number;
#define NAME_RELAY(number, room) relay_##number,
RELAYS(DECLARE_RELAY)

static step_function *const relays[] = {RELAYS(NAME_RELAY)};
static step_function *const actions[] = {compute,      wait_once,     keep_block,
                                         borrow_block, release_block, write_bytes};

#define GO_ON(step, level)                                   \
    ((level) < (step)->depth ? relays[(step)->relays[level]] \
                             : actions[(step)->action])(step, (level) + 1)

#define DEFINE_RELAY(number, room)                                    \
    static NOINLINE void relay_##number(struct step *step, int level) \
    {                                                                 \
        char *space = (room) ? alloca((room) + 16 * level) : NULL;    \
        GO_ON(step, level);                                           \
        __asm__ volatile("# " #number ::"r"(space) : "memory");       \
    }
RELAYS(DEFINE_RELAY)

static NOINLINE void take_steps(struct thread *thread, int number)
{
    for (struct step *step = steps; step < steps + step_count; step++)
        for (long time = 0; step->thread_number == number && time < step->times; time++) {
            step->thread = thread;
            GO_ON(step, 0);
        }
}

static NOINLINE void *run_thread(void *given)
{
    struct thread *thread = given;
    char name[32];
    snprintf(name, sizeof name, "written.%d", thread->number);
    thread->schedstat = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    thread->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    thread->file = open(name, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    thread->stream = fopen("/dev/null", "we");
    REQUIRE(thread->schedstat >= 0 && thread->timer >= 0 && thread->file >= 0 && thread->stream);
    REQUIRE(setvbuf(thread->stream, NULL, _IONBF, 0) == 0);
    take_steps(thread, thread->number);
    KEEP_FRAME();
    return NULL;
}

/* Returns the number of threads. */
static int read_script(const char *path)
{
    FILE *script = fopen(path, "re");
    int count = 1;
    REQUIRE(script);
    for (char line[512]; fgets(line, sizeof line, script); step_count++) {
        REQUIRE(step_count < MOST_STEPS);
        struct step *step = &steps[step_count];
        char *rest = line;
        step->thread_number = (int)strtol(rest, &rest, 10);
        step->action = (int)strtol(rest, &rest, 10);
        step->variant = (int)strtol(rest, &rest, 10);
        step->amount = strtol(rest, &rest, 10);
        step->times = strtol(rest, &rest, 10);
        step->depth = (int)strtol(rest, &rest, 10);
        REQUIRE(step->thread_number < MOST_THREADS && step->depth <= DEEPEST);
        for (int level = 0; level < step->depth; level++)
            step->relays[level] = (int)strtol(rest, &rest, 10);
        count = step->thread_number < count ? count : step->thread_number + 1;
    }
    fclose(script);
    return count;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    int count = read_script(argv[1]);
    for (int number = 1; number < count; number++) {
        threads[number].number = number;
        REQUIRE(pthread_create(&threads[number].id, NULL, run_thread, &threads[number]) == 0);
    }
    run_thread(threads);
    for (int number = 1; number < count; number++)
        REQUIRE(pthread_join(threads[number].id, NULL) == 0);
    take_steps(threads, -1);
    for (const struct step *step = steps; step < steps + step_count; step++)
        printf("%.9f %.9f %.9f\n", step->took.wall, step->took.cpu, step->took.queued);
    return 0;
}
