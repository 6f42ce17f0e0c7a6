/* Two functions that end with a parallel region, and so jump to the runtime and leave no frame. */
#include "../burn.h"

static NOINLINE void predict(void)
{
#pragma omp parallel num_threads(2)
    BURN(0.03);
}

static NOINLINE void correct(void)
{
#pragma omp parallel num_threads(2)
    BURN(0.04);
}

int main(void)
{
    predict();
    correct();
    return 0;
}
