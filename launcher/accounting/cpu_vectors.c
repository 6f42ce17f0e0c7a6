#include "launcher/accounting/cpu_vectors.h"

#ifdef __x86_64__

unsigned cpu_vector_bits(void)
{
    return __builtin_cpu_supports("avx512f") ? 512 : __builtin_cpu_supports("avx") ? 256 : 128;
}

#else

#include <sys/prctl.h>

unsigned cpu_vector_bits(void)
{
    /* Linux's headers have PR_SVE_GET_VL only from 4.15 on. It fails without SVE. */
    enum { GET_SVE_LENGTH = 51, LENGTH_BYTES = 0xffff };
    int length = prctl(GET_SVE_LENGTH, 0, 0, 0, 0);
    return length > 0 ? 8 * (length & LENGTH_BYTES) : 128;
}

#endif
