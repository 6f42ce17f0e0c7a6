#pragma once

#include <stddef.h>

/* Fortran pads with blanks; those who share a name with C end it in a NUL. The hidden length is an
 * int or a size_t, by compiler, and an int reads both. */
static inline size_t fortran_length(const char *text, int length)
{
    size_t end = 0;
    for (int at = 0; at < length && text[at]; at++)
        end = text[at] == ' ' ? end : (size_t)at + 1;
    return end;
}
