// Three functions whose names twins.cpp has too.
#include "twins.h"

PLACED static inline void helper()
{
    WORK();
}

namespace
{
struct Private {
    static int count;
};
int Private::count;

PLACED inline void hidden()
{
    WORK();
}
} // namespace

void other_twins()
{
    helper();
    hidden();
    sweep<Private>();
    KEEP_FRAME();
}
