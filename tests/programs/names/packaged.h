// Stands for a library that consists of headers. A test installs it as installed.h.
#pragma once

namespace packaged
{
inline __attribute__((always_inline)) void relax()
{
    for (long left = 1000000; left; left--)
        __asm__ volatile("" : "+r"(left));
}
} // namespace packaged
