// What twins.cpp and other_twins.cpp both have.
#pragma once

#include "../burn.h"

// The code of each use differs, so that no compiler folds two functions into one.
#define WORK()  \
    BURN(0.03); \
    __asm__ volatile("# " __BASE_FILE__ " %0" ::"i"(__COUNTER__))

#ifdef INLINED
#define PLACED __attribute__((always_inline))
#else
#define PLACED NOINLINE
#endif

template <class Body> PLACED inline void each(Body body)
{
    body();
    KEEP_FRAME();
}

template <class Tag> PLACED inline void sweep()
{
    WORK();
    Tag::count++;
}

void other_twins();
