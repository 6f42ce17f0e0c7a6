#include "launcher/supervise/witness.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/wait.h>

#include "base/proc.h"
#include "base/support.h"
#include "format/vocabulary.h"
#include "shm/layout.h"

enum {
    PATIENCE_MS = 50,
    ANSWER_LIMIT_MS = 2000,
    LOOK_INTERVAL_MS = 100,
    LEAST_REST_NS = 300 * NS_PER_MS,
    GRACE_NS = 20 * NS_PER_MS,
};

struct question {
    enum { DID_YOU_SEE, DID_YOU_SEE_PATIENTLY, LAUNCHER_WILL_STOP, LAUNCHER_RUNS_AGAIN } kind;
    int number;
};

struct stops {
    bool launcher_follows_program;
    bool program_follows_launcher;
    bool seen_once;
};

static bool is_stopped(pid_t pid)
{
    struct task_status status;
    return proc_task_status(pid, &status) && status.state == 'T';
}

static bool take_signal(int number, int wait_ms)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    return sigtimedwait(&only, NULL, &(struct timespec){0, wait_ms * NS_PER_MS}) == number;
}

/* SIGSTOP cannot be caught and passed on, so the two are compared from time to time. */
static void keep_stops_in_step(struct stops *stops, pid_t launcher, pid_t program)
{
    if (!is_stopped(launcher)) {
        if (stops->program_follows_launcher && is_stopped(program))
            kill(program, SIGCONT);
        /* It may be waiting for a core on its way to the stop. */
        *stops = (struct stops){.launcher_follows_program = stops->launcher_follows_program};
    } else if (is_stopped(program)) {
        stops->seen_once = false;
    } else if (!stops->seen_once) {
        /* Perhaps the group is being stopped or continued, one process after the other. */
        stops->seen_once = true;
    } else if (stops->launcher_follows_program || stops->program_follows_launcher) {
        kill(launcher, SIGCONT);
    } else {
        kill(program, SIGSTOP);
        stops->program_follows_launcher = true;
    }
}

/* Returns false when it is time for a look instead. */
static bool await_question(int socket, int timer, const struct stops *stops)
{
    bool is_settled =
        !stops->launcher_follows_program && !stops->program_follows_launcher && !stops->seen_once;
    struct pollfd awaited[] = {{socket, POLLIN, 0}, {timer, POLLIN, 0}};
    uint64_t expiries;
    poll(awaited, is_settled ? 2 : 1, is_settled ? -1 : LOOK_INTERVAL_MS);
    return read(timer, &expiries, sizeof expiries) < 0 && awaited[0].revents;
}

static _Noreturn void stand_by(int socket, int timer, pid_t launcher, pid_t program)
{
    struct stops stops = {0};
    for (;;) {
        if (!await_question(socket, timer, &stops)) {
            keep_stops_in_step(&stops, launcher, program);
            continue;
        }
        struct question question;
        if (recv(socket, &question, sizeof question, 0) != sizeof question)
            break;
        if (question.kind == LAUNCHER_WILL_STOP || question.kind == LAUNCHER_RUNS_AGAIN) {
            stops = (struct stops){.launcher_follows_program = question.kind == LAUNCHER_WILL_STOP};
            continue;
        }
        /* The launcher runs again, and sees to the program itself. */
        if (question.number == SIGCONT)
            stops = (struct stops){0};
        bool saw = take_signal(question.number, question.kind == DID_YOU_SEE ? 0 : PATIENCE_MS);
        send(socket, &saw, sizeof saw, MSG_NOSIGNAL);
    }
    /* prun was killed. The program's parent-death signal does not survive a change of user. */
    kill(program, SIGKILL);
    _exit(0);
}

struct witness witness_start(pid_t program, int unwanted, char **argv)
{
    int ends[2], timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    pid_t launcher = getpid();
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return (struct witness){.pid = -1, .socket = -1, .timer = timer};
    pid_t pid = fork();
    close(ends[pid == 0 ? 0 : 1]);
    if (pid != 0) {
        struct witness witness = {.pid = pid, .socket = ends[0], .timer = timer};
        witness_rest_until(&witness, clock_ns(CLOCK_MONOTONIC));
        return witness;
    }
    close(STDERR_FILENO);
    close(unwanted);
    prctl(PR_SET_NAME, "signal-witness");
    for (; *argv; argv++)
        memset(*argv, 0, strlen(*argv));
    stand_by(ends[1], timer, launcher, program);
}

void witness_rest_until(struct witness *witness, int64_t deadline_ns)
{
    if (deadline_ns <= witness->rests_until_ns)
        return;
    witness->rests_until_ns = MAX(deadline_ns, clock_ns(CLOCK_MONOTONIC) + LEAST_REST_NS);
    struct itimerspec looks = {.it_interval = timespec_of(LOOK_INTERVAL_MS * NS_PER_MS),
                               .it_value = timespec_of(witness->rests_until_ns + GRACE_NS)};
    timerfd_settime(witness->timer, TFD_TIMER_ABSTIME, &looks, NULL);
}

void witness_stop(struct witness *witness)
{
    if (witness->pid > 0) {
        kill(witness->pid, SIGKILL);
        waitpid(witness->pid, NULL, 0);
    }
    witness->pid = -1;
}

static bool tell(const struct witness *witness, struct question question)
{
    return witness->pid > 0 &&
           send(witness->socket, &question, sizeof question, MSG_NOSIGNAL) == sizeof question;
}

bool witness_saw(const struct witness *witness, int number, bool patient)
{
    bool saw = false;
    /* An answer that came too late belongs to an earlier question. */
    while (recv(witness->socket, &saw, sizeof saw, MSG_DONTWAIT) > 0)
        continue;
    return tell(witness,
                (struct question){patient ? DID_YOU_SEE_PATIENTLY : DID_YOU_SEE, number}) &&
           poll(&(struct pollfd){witness->socket, POLLIN, 0}, 1, ANSWER_LIMIT_MS) > 0 &&
           recv(witness->socket, &saw, sizeof saw, 0) == sizeof saw && saw;
}

void witness_stop_launcher(const struct witness *witness, int number)
{
    if (!tell(witness, (struct question){LAUNCHER_WILL_STOP, number}))
        return;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    raise(number);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    pthread_sigmask(SIG_BLOCK, &only, NULL);
    tell(witness, (struct question){LAUNCHER_RUNS_AGAIN, number});
}
