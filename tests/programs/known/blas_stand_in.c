/* A dgemm that does the work itself, as Netlib's does, or with -DKERNEL hands it on. */
#include "../burn.h"

#ifdef KERNEL
DEFINE_BURNER(dgemm_kernel)
#else
#define dgemm_kernel BURN
#endif

void dgemm_(void);

void dgemm_(void)
{
    dgemm_kernel(0.01);
    KEEP_FRAME();
}
