// Kokkos's regions, kernels and sections.
#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ProfileSection.hpp>
#include <cstdio>

namespace physics
{
struct Relax {
    void operator()(int) const
    {
    }
};
} // namespace physics

int main(int argc, char **argv)
{
    Kokkos::ScopeGuard guard(argc, argv);
    Kokkos::Profiling::ProfilingSection part("section");
    long sum = 0;
    for (int step = 0; step < 3; step++) {
        part.start();
        Kokkos::Profiling::pushRegion("step");
        Kokkos::parallel_for(100, physics::Relax());
        Kokkos::parallel_reduce(
            "add", 100, [](int i, long &part_sum) { part_sum += i; }, sum);
        Kokkos::Profiling::popRegion();
        part.stop();
    }
    std::printf("%ld\n", sum);
}
