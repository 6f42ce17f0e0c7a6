/* Allocates and waits inside an OpenMP region, which clang compiles to a function without a name.
 */
#include "../burn.h"

enum { BYTES = 1000000 };

static void *volatile kept;

static NOINLINE void opener(void)
{
#pragma omp parallel num_threads(2)
    {
        kept = malloc(BYTES);
#pragma omp barrier
        KEEP_FRAME();
    }
    KEEP_FRAME();
}

int main(void)
{
    opener();
    return 0;
}
