/* A library that works in a function called NAME, with a frame of FRAME bytes; or SLEEPS. */
#include <unistd.h>

#include "../burn.h"

#ifndef NAME
#define NAME plugin_work
#endif
#ifndef FRAME
#define FRAME 16
#endif

void enter(double seconds);
int exported_neighbour(void);

int exported_neighbour(void)
{
    return 1;
}

static NOINLINE void NAME(double seconds)
{
    volatile char frame[FRAME];
    frame[0] = 0;
#ifdef SLEEPS
    TIMED("slept") usleep((useconds_t)(seconds * 1e6));
    seconds = 0;
#endif
    BURN(seconds);
    frame[1] = frame[0];
}

void enter(double seconds)
{
    NAME(seconds);
    KEEP_FRAME();
}
