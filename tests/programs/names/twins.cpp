// Sixteen functions that take equal times, in pairs that have one name, or one short name.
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

PLACED inline void overloaded(int)
{
    WORK();
}

PLACED inline void overloaded(double)
{
    WORK();
}

template <int N> struct Stencil {
    PLACED static void apply()
    {
        WORK();
        __asm__ volatile("# %0" ::"i"(N));
    }
};

struct Field {
    PLACED void get()
    {
        WORK();
    }
    PLACED void get() const
    {
        WORK();
    }
};

// One line, so that only the column tells the two lambdas apart.
#define TWO_LAMBDAS()              \
    each([]() PLACED { WORK(); }); \
    each([]() PLACED { WORK(); })

int main()
{
    helper();
    hidden();
    sweep<Private>();
    other_twins();
    overloaded(1);
    overloaded(1.0);
    Stencil<2>::apply();
    Stencil<3>::apply();
    Field field;
    field.get();
    static_cast<const Field &>(field).get();
    TWO_LAMBDAS();
    auto generic = [](auto value) PLACED {
        WORK();
        __asm__ volatile("# %0" ::"i"(sizeof value));
    };
    generic(1);
    generic(1.0);
    return 0;
}
