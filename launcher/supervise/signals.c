#include "launcher/supervise/signals.h"

#include <sys/wait.h>

#include "base/support.h"
#include "shm/layout.h"

enum signal_meaning signals_await(int64_t deadline_ns, siginfo_t *info)
{
    sigset_t all;
    sigfillset(&all);
    struct timespec timeout = timespec_of(MAX(deadline_ns - clock_ns(CLOCK_MONOTONIC), 0));
    if (sigtimedwait(&all, info, &timeout) < 0)
        return SIGNAL_NOTHING;
    if (info->si_signo == SIGCHLD && info->si_code > 0)
        return SIGNAL_CHILD_CHANGED;
    /* Our own SIGPIPE or SIGXFSZ. */
    return info->si_code <= 0 && info->si_pid == getpid() ? SIGNAL_NOTHING : SIGNAL_FOR_PROGRAM;
}

bool signal_asks_to_end(int number)
{
    return number == SIGTERM || number == SIGINT || number == SIGHUP || number == SIGQUIT;
}

static bool reached_program(const struct witness *witness, pid_t program, int number)
{
    if (!witness_saw(witness, number, true))
        return false;
    /* The witness has merged repeats of a standard signal; ours must not look like new ones. */
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    while (number < SIGRTMIN && number != SIGCHLD &&
           sigtimedwait(&only, NULL, &(struct timespec){0}) == number)
        witness_saw(witness, number, false);
    /* Started as the group's leader, the program could not have left the group. */
    return getpgid(program) == getpgrp() || getpgrp() != getpid();
}

/* A stop signal and SIGCONT discard each other, also in the witness. */
static bool is_overtaken(int number)
{
    sigset_t pending;
    sigpending(&pending);
    if (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU || number == SIGSTOP)
        return sigismember(&pending, SIGCONT);
    return number == SIGCONT && (sigismember(&pending, SIGTSTP) || sigismember(&pending, SIGTTIN) ||
                                 sigismember(&pending, SIGTTOU));
}

void signals_pass_on(const struct witness *witness, pid_t program, const siginfo_t *info)
{
    int number = info->si_signo;
    if (reached_program(witness, program, number) || is_overtaken(number) ||
        (number == SIGCONT && info->si_pid == witness->pid))
        return;
    /* What the program sends to its parent is meant for ours. */
    pid_t target = info->si_code <= 0 && info->si_pid == program ? getppid() : program;
    if (target > 0 && info->si_code == SI_QUEUE)
        sigqueue(target, number, info->si_value);
    else if (target > 0)
        kill(target, number);
}

bool signals_follow_child(const struct witness *witness, pid_t program)
{
    siginfo_t change = {0};
    if (waitid(P_PID, program, &change, WEXITED | WSTOPPED | WNOHANG | WNOWAIT) != 0)
        return true;
    if (change.si_pid && change.si_code != CLD_STOPPED)
        return true;
    /* Stopping now would discard a pending SIGCONT. The news of the stop is left until that has
     * been dealt with, since it may not be meant for the program. */
    if (change.si_pid && !is_overtaken(SIGSTOP) &&
        waitid(P_PID, program, &change, WSTOPPED | WNOHANG) == 0 && change.si_pid)
        witness_stop_launcher(witness, change.si_status);
    return false;
}
