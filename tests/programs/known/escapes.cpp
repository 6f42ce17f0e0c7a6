/* For -finstrument-functions: functions that are left without a return. */
#include <csetjmp>
#include <csignal>

#include "../burn.h"

static sigjmp_buf way_out;

extern "C" {
NOINLINE void thrower(int depth)
{
    if (depth)
        thrower(depth - 1);
    throw 1;
}

NOINLINE void jumper(int)
{
    siglongjmp(way_out, 1);
}

NOINLINE void raiser(void)
{
    raise(SIGUSR1);
}

/* Its frame is larger than theirs, so its stack pointer does not show that they are gone. */
NOINLINE void next(void)
{
    volatile char room[4096];
    room[0] = 0;
    (void)room[0];
}

inline __attribute__((always_inline)) void inlined(void)
{
    next();
}

NOINLINE void throws(char **arguments)
{
    for (int i = 0; i < 3; i++)
        try {
            thrower(2);
        } catch (int) {
            BURN(arguments[2] ? 0 : 0.03);
        }
    inlined();
}

NOINLINE void jumps(char **)
{
    signal(SIGUSR1, jumper);
    if (!sigsetjmp(way_out, 1))
        jumper(0);
    if (!sigsetjmp(way_out, 1))
        raiser();
    BURN(0.09);
    inlined();
}
}

RUN_CASES(CASE(throws), CASE(jumps))
