/* Recurses at random for the seconds given, so that no two samples have the same stack. */
#include <unistd.h>

#include "../burn.h"

enum { DEPTH = 300 };

static void (*volatile steps[2])(int depth);

#define DEFINE_STEP(name)                    \
    static NOINLINE void name(int depth)     \
    {                                        \
        if (depth)                           \
            steps[lrand48() % 2](depth - 1); \
        else                                 \
            SPIN(200000);                    \
        __asm__ volatile("# " #name);        \
    }

DEFINE_STEP(left)
DEFINE_STEP(right)

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    steps[0] = left;
    steps[1] = right;
    srand48(getpid());
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < strtod(argv[1], NULL))
        left(DEPTH);
    return 0;
}
