#include "launcher/output/worker.h"

#include <sys/queue.h>

#include "base/support.h"
#include "launcher/output/supervisor_link.h"
#include "shm/layout.h"

enum { THREAD_STACK_BYTES = 512 * 1024 };

struct task {
    void (*run)(void *);
    void *argument;
    STAILQ_ENTRY(task) link;
};

/* A task stays at the head while it runs. */
static STAILQ_HEAD(, task) tasks = STAILQ_HEAD_INITIALIZER(tasks);
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed;
static _Atomic int64_t busy_since_ns;

void thread_start_detached(void *(*routine)(void *), void *argument)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    if (pthread_create(&thread, &attributes, routine, argument) != 0) {
        supervisor_answer(ANSWER_FAILED, "a limit on processes or memory leaves it no thread");
        _exit(EXIT_FAILURE);
    }
    pthread_attr_destroy(&attributes);
}

static void *work(void *unused)
{
    pthread_mutex_lock(&lock);
    for (;;) {
        struct task *task = STAILQ_FIRST(&tasks);
        if (!task) {
            pthread_cond_wait(&changed, &lock);
            continue;
        }
        pthread_mutex_unlock(&lock);
        busy_since_ns = clock_ns(CLOCK_MONOTONIC);
        task->run(task->argument);
        busy_since_ns = 0;
        pthread_mutex_lock(&lock);
        STAILQ_REMOVE_HEAD(&tasks, link);
        free(task);
        pthread_cond_broadcast(&changed);
    }
    return unused;
}

void worker_start(void)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&changed, &attributes);
    thread_start_detached(work, NULL);
}

void worker_post(void (*run)(void *), void *argument)
{
    struct task *task = xmalloc(sizeof *task);
    *task = (struct task){.run = run, .argument = argument};
    pthread_mutex_lock(&lock);
    STAILQ_INSERT_TAIL(&tasks, task, link);
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

bool worker_await(int64_t deadline_ns)
{
    struct timespec deadline = timespec_of(deadline_ns);
    pthread_mutex_lock(&lock);
    while (!STAILQ_EMPTY(&tasks) && pthread_cond_timedwait(&changed, &lock, &deadline) == 0)
        continue;
    bool is_idle = STAILQ_EMPTY(&tasks);
    pthread_mutex_unlock(&lock);
    return is_idle;
}

int64_t worker_busy_ns(void)
{
    int64_t since = busy_since_ns;
    return since ? clock_ns(CLOCK_MONOTONIC) - since : 0;
}
