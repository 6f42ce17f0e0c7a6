/* Two functions that state only where they start. */
#include "../burn.h"

#ifdef __x86_64__
#define COUNT_DOWN "1: dec %rdi; jnz 1b; ret\n"
#else
#define COUNT_DOWN "1: subs x0, x0, 1; b.ne 1b; ret\n"
#endif

void first(long count);
void second(long count);

__asm__(".pushsection .text\n"
        ".type first, %function; first: " COUNT_DOWN ".type second, %function; second: " COUNT_DOWN
        ".popsection");

int main(void)
{
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < 0.1) {
        first(1000000);
        second(1000000);
    }
}
