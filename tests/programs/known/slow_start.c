/* A library whose constructor works for 0.3 s. */
#include "../burn.h"

DEFINE_BURNER(slow_start)

__attribute__((constructor)) static void start(void)
{
    slow_start(0.3);
    KEEP_FRAME();
}
