/* Multiplies matrices with whichever BLAS it is given, and then works a little itself. */
#include "../burn.h"

void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *,
            const double *, const int *, const double *, const int *, const double *, double *,
            const int *);

enum { SIZE = 200 };

static double a[SIZE * SIZE], c[SIZE * SIZE];

int main(void)
{
    const int size = SIZE;
    const double one = 1;
    for (int i = 0; i < SIZE * SIZE; i++)
        a[i] = 1;
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < 0.3)
        dgemm_("N", "N", &size, &size, &size, &one, a, &size, a, &size, &one, c, &size);
    BURN(0.15);
    return 0;
}
