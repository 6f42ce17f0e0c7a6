#include "launcher/rescuer.h"

#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STACK_BYTES = 1 << 20, RESCUE_LIMIT_SECONDS = 30 };

static struct {
    pid_t launcher;
    pid_t rescuer;
    void (*finish)(void *, bool);
    void *context;
    _Atomic bool is_due;
    _Atomic bool has_begun;
} orders;

/* A lock that the launcher died with must not keep the job's streams open for ever. */
static void limit_own_life(void)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SIGALRM);
    signal(SIGALRM, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    alarm(RESCUE_LIMIT_SECONDS);
}

/* While the launcher runs, its thread-local storage is in use: make only bare calls. */
static int stand_by(void *unused)
{
    (void)unused;
    setsid();
    prctl(PR_SET_NAME, "profile-rescuer");
    prctl(PR_SET_PDEATHSIG, SIGHUP);
    unsigned long all = ~0UL;
    while (!orders.is_due && getppid() == orders.launcher)
        syscall(SYS_rt_sigtimedwait, &all, NULL, NULL, sizeof all);
    if (!orders.is_due)
        limit_own_life();
    orders.has_begun = true;
    orders.finish(orders.context, !orders.is_due);
    return 0;
}

void rescuer_start(void (*finish)(void *, bool), void *context)
{
    static _Alignas(64) char stack[STACK_BYTES];
    orders.launcher = getpid();
    orders.finish = finish;
    orders.context = context;
    orders.rescuer = clone(stand_by, stack + sizeof stack, CLONE_VM | CLONE_FILES | SIGCHLD, NULL);
}

void rescuer_finish(void)
{
    orders.is_due = true;
    /* This wakes it, also if the job's suspension has stopped it. */
    if (orders.rescuer > 0 && kill(orders.rescuer, SIGCONT) == 0)
        waitpid(orders.rescuer, NULL, 0);
    if (!orders.has_begun)
        orders.finish(orders.context, false);
}
