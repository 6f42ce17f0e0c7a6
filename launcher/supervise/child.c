#include "launcher/supervise/child.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/proc.h"
#include "base/support.h"
#include "launcher/cli/messages.h"
#include "shm/layout.h"

/* A closed stderr or a file size limit must not end prun. */
static struct {
    int number;
    struct sigaction ours, inherited;
} actions[] = {{.number = SIGCHLD, .ours.sa_handler = SIG_DFL},
               {.number = SIGPIPE, .ours.sa_handler = SIG_IGN},
               {.number = SIGXFSZ, .ours.sa_handler = SIG_IGN}};

void child_save_inheritance(void)
{
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR | O_CLOEXEC);
    TABLE_EACH (action, actions)
        sigaction(action->number, &action->ours, &action->inherited);
}

static _Noreturn void execute(const char *path, char **arguments, char **environment)
{
    TABLE_EACH (action, actions)
        sigaction(action->number, &action->inherited, NULL);
    /* Unlike execve, this runs a script that has no #! line, as a shell would. */
    execvpe(path, arguments, environment);
    if (errno == ENOENT)
        fail(EXIT_NOT_FOUND, "cannot run '%s': its interpreter is missing; check its #! line",
             path);
    fail(EXIT_CANNOT_RUN, "cannot run '%s': %s", path, strerror(errno));
}

void child_become(const char *path, char **arguments)
{
    execute(path, arguments, environ);
}

/* Whoever reads a pipe must see its end when the program closes it. */
static void let_go_of_descriptors(void)
{
    AUTO_CLOSE int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup3(nothing, STDIN_FILENO, O_CLOEXEC);
    dup3(nothing, STDOUT_FILENO, O_CLOEXEC);
    close_inherited_descriptors(STDERR_FILENO + 1);
}

pid_t child_start(const char *path, char **arguments, char **environment, pid_t recorder, int *gate)
{
    sigset_t all, inherited;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &inherited);
    pid_t supervisor = getpid();
    int ends[2];
    char byte;
    pid_t child = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (child == 0 &&
        (prctl(PR_SET_PDEATHSIG, SIGKILL), getppid() != supervisor || read(ends[1], &byte, 1) != 1))
        _exit(EXIT_REFUSED);
    /* Otherwise Yama lets only a process's ancestors look into it. */
    if (child == 0)
        prctl(PR_SET_PTRACER, recorder);
    if (child < 0) {
        warn_from_any_rank("the program runs unprofiled: cannot fork (%s)", strerror(errno));
        kill(recorder, SIGKILL);
        waitpid(recorder, NULL, 0);
    }
    if (child <= 0) {
        sigprocmask(SIG_SETMASK, &inherited, NULL);
        execute(path, arguments, child == 0 ? environment : environ);
    }
    close(ends[1]);
    *gate = ends[0];
    let_go_of_descriptors();
    return child;
}

void child_release(int gate)
{
    char byte = 0;
    send(gate, &byte, 1, MSG_NOSIGNAL);
    /* The other end closes at exec. */
    while (read(gate, &byte, 1) > 0)
        continue;
    close(gate);
}

void child_note_end(struct child *child)
{
    siginfo_t end = {0};
    /* Only the bare call also gives the usage. */
    syscall(SYS_waitid, P_PID, child->pid, &end, WEXITED | WNOWAIT, &child->usage);
    child->status = end.si_code == CLD_EXITED ? W_EXITCODE(end.si_status, 0) : end.si_status;
    child->ended = true;
    child->end_ns = clock_ns(CLOCK_MONOTONIC);
}

void child_exit_alike(const struct child *child)
{
    if (WIFEXITED(child->status))
        _exit(WEXITSTATUS(child->status));
    int number = WTERMSIG(child->status);
    /* The program's core is the one that matters. */
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, number);
    kill(getpid(), number);
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    _exit(128 + number);
}
