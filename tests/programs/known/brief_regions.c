/* brief_regions COUNT: so many regions of a few lengths, which fill about a sixth of the time. */
#include <pat_api.h>
#include <stdlib.h>

static void spin(long steps)
{
    for (long left = steps; left; left--)
        __asm__ volatile("" : "+r"(left));
}

int main(int argc, char **argv)
{
    long count = argc > 1 ? strtol(argv[1], NULL, 10) : 1, steps = 50000000 / count;
    for (long i = 0; i < count; i++) {
        PAT_region_begin(1, "brief");
        spin(steps * (1 + i % 3));
        PAT_region_end(1);
        spin(10 * steps);
    }
    return 0;
}
