/* A library that calls back from a function called NAME. */
#include <stddef.h>

static void NAME(void (*function)(size_t), size_t size)
{
    function(size);
    __asm__ volatile("");
}

void (*relay)(void (*)(size_t), size_t) = NAME;
