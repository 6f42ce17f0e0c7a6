#include "sampler/api/find_bridge.h"
#include "sampler/regions/foreign_calls.h"

/* The assembly keeps the compiler from making them one function, which the sampler could not tell
 * apart. */
#define DEFINE_STAND_IN(name, ...)  \
    EXPORTED void name(void);       \
    void name(void)                 \
    {                               \
        __asm__("/* " #name " */"); \
    }

FOREIGN_CALLS_WITH_STAND_INS(DEFINE_STAND_IN)
