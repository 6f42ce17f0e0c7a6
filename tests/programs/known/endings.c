/* Works for 0.3 s and then ends badly, or waits to be ended. */
#include <signal.h>
#include <unistd.h>

#include "../burn.h"

DEFINE_BURNER(last_work)

static void segfault(char **arguments)
{
    last_work(0.3);
    *(volatile char *)arguments[2] = 1;
}

static void aborts(char **arguments)
{
    last_work(0.3);
    abort();
}

static void exits_at_once(char **arguments)
{
    last_work(0.3);
    _exit(3);
}

/* What the out-of-memory killer does. */
static void killed(char **arguments)
{
    last_work(0.3);
    raise(SIGKILL);
}

static void keeps_working(char **arguments)
{
    last_work(0.3);
    printf("%d\n", getpid());
    last_work(60);
}

static void ignores_term(char **arguments)
{
    signal(SIGTERM, SIG_IGN);
    keeps_working(arguments);
}

static void print_signal(int number)
{
    char line[] = {(char)('0' + number / 10), (char)('0' + number % 10), '\n'};
    if (write(STDOUT_FILENO, line, sizeof line) < 0 || number == SIGTERM)
        _exit(0);
}

/* Prints the number of each signal that it gets, and ends at SIGTERM. */
static void reports_signals(char **arguments)
{
    struct sigaction action = {.sa_handler = print_signal};
    sigfillset(&action.sa_mask);
    for (int number = 1; number < NSIG; number++)
        if (number != SIGTSTP && number != SIGCONT)
            sigaction(number, &action, NULL);
    printf("%d\n", getpid());
    for (time_t until = time(NULL) + 60; time(NULL) < until;)
        pause();
}

static NOINLINE void branch(unsigned path, int depth);

static NOINLINE void left(unsigned path, int depth)
{
    branch(path, depth);
    __asm__ volatile("# left");
}

static NOINLINE void right(unsigned path, int depth)
{
    branch(path, depth);
    __asm__ volatile("# right");
}

static void branch(unsigned path, int depth)
{
    if (depth == 0) {
        SPIN(100000);
    } else {
        (path >> 16 & 1 ? left : right)(path * 1103515245 + 12345, depth - 1);
        KEEP_FRAME();
    }
}

/* Nearly every sample has a stack of its own. */
static void many_stacks(char **arguments)
{
    for (unsigned path = 0; seconds_on(CLOCK_THREAD_CPUTIME_ID) < 1; path++)
        branch(path, 400);
}

RUN_CASES(CASE(segfault), CASE(aborts), CASE(exits_at_once), CASE(killed), CASE(keeps_working),
          CASE(ignores_term), CASE(reports_signals), CASE(many_stacks))
