/* Spends a good part of its time in a PLT. */
#include "../burn.h"

long opaque_labs(long value) __asm__("labs");

static NOINLINE void call_often(void)
{
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < 0.2)
        for (long i = 0; i < 1000000; i++)
            opaque_labs(i);
}

int main(void)
{
    call_often();
    return 0;
}
