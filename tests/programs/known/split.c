/* 50%, 30% and 20% of the CPU time, which is the first argument in seconds. */
#include "../burn.h"

DEFINE_BURNER(half)
DEFINE_BURNER(three_tenths)

static inline __attribute__((always_inline)) void inlined_fifth(double seconds)
{
    BURN(seconds);
}

static NOINLINE void host(double seconds)
{
    inlined_fifth(seconds);
}

int main(int argc, char **argv)
{
    double seconds = argc > 1 ? strtod(argv[1], NULL) : 1;
    half(0.5 * seconds);
    three_tenths(0.3 * seconds);
    host(0.2 * seconds);
    return 0;
}
