/* 0.4 s serial, then a parallel region in which thread 0 works 0.2 s and thread 1 works 0.6 s. */
#include <omp.h>

#include "../burn.h"

DEFINE_BURNER(serial_part)

static NOINLINE void parallel_part(void)
{
#pragma omp parallel num_threads(2)
    BURN(omp_get_thread_num() ? 0.6 : 0.2);
    KEEP_FRAME();
}

int main(void)
{
    serial_part(0.4);
    parallel_part();
    return 0;
}
