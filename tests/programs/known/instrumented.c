/* For -finstrument-functions: known counts of calls. */
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

#include "../burn.h"

static volatile long sink;
static jmp_buf way_out;

static NOINLINE void tiny(void)
{
    sink++;
}

static NOINLINE void lasting(void)
{
    SPIN(400000);
}

static NOINLINE void recurse(int depth)
{
    if (depth)
        recurse(depth - 1);
    KEEP_FRAME();
}

static NOINLINE void jump(void)
{
    longjmp(way_out, 1);
}

static NOINLINE void land(void)
{
    if (!setjmp(way_out))
        jump();
}

static void on_alarm(int number)
{
    sink += number;
}

int main(void)
{
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    for (int i = 0; i < 2000000; i++)
        tiny();
    for (int i = 0; i < 700; i++)
        lasting();
    recurse(29999);
    for (int i = 0; i < 5; i++)
        land();
    exit(0);
}
