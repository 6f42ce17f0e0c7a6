/* loops VECTOR_SECONDS SCALAR_SECONDS: two loops of one function, each for that much CPU time. The
 * tests find lines by the words in their comments. */
#include "../burn.h"

/* Any unrolled vector loop divides this length, so no time goes to a scalar remainder. */
enum { LENGTH = 1024, PASSES = 200 };

static NOINLINE void relax(double *a, const double *b, int length, const double seconds[2])
{
    FOR_CPU_SECONDS (seconds[0]) {
        for (int pass = 0; pass < PASSES; pass++) { /* around the vector loop */
            for (int i = 0; i < length; i++)        /* vector loop */
                a[i] = 0.5 * a[i] + b[i];
            KEEP_FRAME();
        }
    }
    FOR_CPU_SECONDS (seconds[1]) {
        for (int pass = 0; pass < PASSES; pass++) { /* around the scalar loop */
            for (int i = 1; i < length; i++)        /* scalar loop */
                a[i] = b[i] / (1 + a[i - 1]);
            KEEP_FRAME();
        }
    }
}

int main(int argc, char **argv)
{
    static double a[LENGTH], b[LENGTH];
    REQUIRE(argc == 3);
    for (int i = 0; i < LENGTH; i++)
        b[i] = 1 + i;
    volatile int length = LENGTH;
    relax(a, b, length, (double[]){strtod(argv[1], NULL), strtod(argv[2], NULL)});
    return a[1] < 0;
}
