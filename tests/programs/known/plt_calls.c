/* Spends all its time in one entry of its PLT, which is bound to itself. Some processors take no
 * interrupt in an entry that only passes a call on. With LIBRARY, the library that binds it so. */
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "../burn.h"

typedef void function(void);

extern function *plt_entry;

#ifdef LIBRARY
function *plt_entry;

static __attribute__((used)) function *resolve(void)
{
    return plt_entry;
}

void endless(void) __attribute__((ifunc("resolve")));
#else
void endless(void);

static NOINLINE void call_once(void)
{
    endless();
    KEEP_FRAME();
}

static void leave(int number)
{
    (void)number;
    _exit(0);
}

int main(void)
{
    /* Without -pie, a library function's address is that of its entry. */
    plt_entry = endless;
    signal(SIGALRM, leave);
    timer_t timer;
    REQUIRE(timer_create(CLOCK_PROCESS_CPUTIME_ID, NULL, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 100000000}, NULL);
    call_once();
    return 1;
}
#endif
