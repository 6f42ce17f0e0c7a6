/* 0.4 s serial; then four parallel regions, over which thread 0 works 0.2 s and thread 1 0.6 s. */
#include <omp.h>

#include "../burn.h"

DEFINE_BURNER(serial_part)
DEFINE_BURNER(innermost)

static NOINLINE void parallel_part(void)
{
#pragma omp parallel num_threads(2)
    {
        BURN(omp_get_thread_num() ? 0.15 : 0.05);
#pragma omp barrier
        KEEP_FRAME();
    }
    KEEP_FRAME();
}

static void uneven(char **arguments)
{
    serial_part(0.4);
    for (int i = 0; i < 4; i++)
        parallel_part();
    KEEP_FRAME();
}

static NOINLINE void inner_region(void)
{
#pragma omp parallel num_threads(2)
    innermost(0.1);
    KEEP_FRAME();
}

static void nested(char **arguments)
{
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    {
        inner_region();
        KEEP_FRAME();
    }
    KEEP_FRAME();
}

#define TEN(DO, p) \
    DO(p##0) DO(p##1) DO(p##2) DO(p##3) DO(p##4) DO(p##5) DO(p##6) DO(p##7) DO(p##8) DO(p##9)
#define FORTY(DO) TEN(DO, 1) TEN(DO, 2) TEN(DO, 3) TEN(DO, 4)
#define DECLARE(n) volatile long shared##n = n;
#define WEIGH(n) sum += shared##n * n;

/* clang passes each shared variable as an argument of its own. */
static void many_variables(char **arguments)
{
    long sum = 0;
    FORTY(DECLARE)
#pragma omp parallel for num_threads(2) reduction(+ : sum) schedule(dynamic, 3)
    for (int i = 0; i < 100; i++) {
        FORTY(WEIGH)
    }
#pragma omp parallel for num_threads(2) reduction(+ : sum) schedule(guided)
    for (int i = 0; i < 100; i++) {
        TEN(WEIGH, 1)
    }
    innermost(0.06);
    printf("%ld\n", sum);
}

RUN_CASES(CASE(uneven), CASE(nested), CASE(many_variables))
