#include "launcher/output/supervisor_link.h"

#include <fcntl.h>
#include <sys/socket.h>

#include "base/support.h"
#include "launcher/output/worker.h"
#include "shm/layout.h"

/* A recorder that is left behind may still finish, if the disk comes back. */
enum { LONGEST_AFTERLIFE_SECONDS = 600 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct supervisor_news news;
static pthread_t main_thread;
static int64_t patience;

void supervisor_answer(enum answer_kind kind, const char *text)
{
    struct answer answer = {.kind = kind};
    snprintf(answer.text, sizeof answer.text, "%s", text);
    send(RECORDER_SOCKET, &answer, sizeof answer - 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

static void fail_for_memory(void)
{
    supervisor_answer(ANSWER_FAILED, "out of memory");
    _exit(EXIT_FAILURE);
}

void supervisor_connect(void)
{
    /* A job without a stderr passes no descriptor for it. */
    if (dup2(RECORDER_STDERR, STDERR_FILENO) < 0)
        dup2(STDOUT_FILENO, STDERR_FILENO);
    close(RECORDER_STDERR);
    allocation_on_failure(fail_for_memory);
}

static void *listen_for_orders(void *unused)
{
    for (bool is_gone = false; !is_gone;) {
        struct order order;
        ssize_t size = recv(RECORDER_SOCKET, &order, sizeof order, 0);
        if (size < 0 && errno == EINTR)
            continue;
        pthread_mutex_lock(&lock);
        news.is_gone = is_gone = size != sizeof order;
        if (!is_gone && order.kind == ORDER_SAVE)
            news.wants_save = true;
        else if (!is_gone)
            news.child = order.child;
        pthread_mutex_unlock(&lock);
        pthread_kill(main_thread, SAMPLE_SIGNAL);
    }
    /* Whoever reads the job's stderr waits for its end. That is wanted for the save after a kill,
     * but not once the supervisor has given up. */
    int64_t end_ns = news.child.ended ? news.child.end_ns : clock_ns(CLOCK_MONOTONIC);
    struct timespec deadline = timespec_of(end_ns + patience);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    sleep(LONGEST_AFTERLIFE_SECONDS);
    _exit(EXIT_FAILURE);
    return unused;
}

void supervisor_listen(int64_t patience_ns)
{
    main_thread = pthread_self();
    patience = patience_ns;
    thread_start_detached(listen_for_orders, NULL);
}

struct supervisor_news supervisor_news(void)
{
    pthread_mutex_lock(&lock);
    struct supervisor_news latest = news;
    news.wants_save = false;
    pthread_mutex_unlock(&lock);
    return latest;
}
