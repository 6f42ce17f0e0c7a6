/* Five functions that take equal times. Each has several symbols, or several copies. */
#include "../burn.h"

#define ALIAS(name, target, ...) void name(double) __attribute__((alias(#target), ##__VA_ARGS__))

/* As in a library for every Fortran compiler. */
DEFINE_BURNER(DGETRF)
ALIAS(dgetrf, DGETRF);
ALIAS(dgetrf_, DGETRF);
ALIAS(mkl_lapack__dgetrf, DGETRF);

/* Once inlined under its private name, and once called by its public one. */
inline __attribute__((always_inline)) void _relax(double seconds)
{
    BURN(seconds);
}
extern void _relax(double seconds);
ALIAS(relax, _relax, weak);

static NOINLINE __attribute__((cold)) void rarely(void)
{
    KEEP_FRAME();
}

/* gcc moves the second half to split.cold. */
static NOINLINE void split(double seconds, int is_rare)
{
    BURN(seconds / 2);
    if (is_rare) {
        rarely();
        BURN(seconds / 2);
    }
}

/* gcc makes a copy for each constant. */
static NOINLINE void specialized(double seconds, int variant)
{
    BURN(seconds * variant / 3);
}

/* A copy for each kind of processor. */
#ifdef __x86_64__
#define CLONED __attribute__((target_clones("sse4.2", "default")))
#else
#define CLONED NOINLINE
#endif

CLONED void dispatched(double seconds)
{
    BURN(seconds);
}

int main(int argc, char **argv)
{
    void (*volatile by_public_name)(double) = relax;
    dgetrf_(0.06);
    _relax(0.03);
    by_public_name(0.03);
    split(0.06, argc > 0);
    specialized(0.06, 1);
    specialized(0.06, 2);
    dispatched(0.06);
    return !argv;
}
