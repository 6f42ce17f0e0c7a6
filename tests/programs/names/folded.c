/* Two functions of the same code, of which only the second runs. */
#include "../burn.h"

NOINLINE void idle(double seconds)
{
    BURN(seconds);
}

NOINLINE void busy(double seconds)
{
    BURN(seconds);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        idle(0.1);
    busy(0.05);
    return !argv;
}
