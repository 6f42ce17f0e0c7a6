/* Built as the sanitized prun is, to show that undefined behaviour is reported. */

#include <limits.h>

int main(int argc, char **argv)
{
    (void)argv;
    volatile int sum = INT_MAX + argc;
    return sum == 0;
}
