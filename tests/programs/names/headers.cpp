// Functions whose work is all inlined: from libraries' headers, or from the program's own.
#include <algorithm>
#include <numeric>

#include "twins.h"

#if __has_include("installed.h")
#include "installed.h"
#else
#include "packaged.h"
#endif

#ifdef __x86_64__
#include <xmmintrin.h>
#define ROOTS(values) _mm_storeu_ps(values, _mm_sqrt_ps(_mm_loadu_ps(values)))
#else
#include <arm_neon.h>
#define ROOTS(values) vst1q_f32(values, vsqrtq_f32(vld1q_f32(values)))
#endif

enum { SIZE = 100000 };
static float x[SIZE], y[SIZE];
static volatile float result;

#define REPEAT(statement)                                            \
    for (double until = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 0.05;  \
         seconds_on(CLOCK_THREAD_CPUTIME_ID) < until; result = y[0]) \
        for (int repeat = 0; repeat < 10; repeat++)                  \
    statement

#define FLAT NOINLINE __attribute__((flatten))

FLAT void with_algorithms()
{
    REPEAT(y[0] = std::inner_product(x, x + SIZE, y, 0.0F) + *std::max_element(x, x + SIZE));
}

FLAT void with_intrinsics()
{
    REPEAT(for (int i = 0; i < SIZE; i += 4) ROOTS(y + i));
}

FLAT void with_a_package()
{
    REPEAT(packaged::relax());
}

FLAT void with_a_lambda()
{
    std::for_each(x, x + 1, [](float) { BURN(0.05); });
}

struct Tag {
    static int count;
};
int Tag::count;

int main()
{
    with_algorithms();
    with_intrinsics();
    with_a_package();
    with_a_lambda();
    sweep<Tag>();
    return 0;
}
