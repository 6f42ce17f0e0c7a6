// 50%, 30% and 20% of one second, in the kinds of function that C++ names elaborately.
#include <vector>

#include "../burn.h"

namespace solver
{
template <typename Cells> struct Grid {
    NOINLINE void relax(const Cells &weights, double seconds) const
    {
        BURN(seconds * weights[0]);
    }
};

struct Kernel {
    NOINLINE void operator()(double seconds) const
    {
        BURN(seconds);
    }
};
} // namespace solver

namespace
{
NOINLINE void hidden(double seconds)
{
    BURN(seconds);
}
} // namespace

int main()
{
    solver::Grid<std::vector<double>>().relax({1.0}, 0.5);
    solver::Kernel()(0.3);
    hidden(0.2);
    return 0;
}
