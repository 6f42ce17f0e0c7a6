/* Kernels that spin for known times, launched through CUDA's runtime. */
#include <cuda_runtime.h>

template <int MICROSECONDS> __device__ void spin()
{
    unsigned long long start, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < 1000ULL * MICROSECONDS);
}

__global__ void relax(long long)
{
    spin<5000>();
}

template <typename Real> __global__ void refine(Real)
{
    spin<2000>();
}

__attribute__((noinline)) void smooth()
{
    for (int i = 0; i < 20; i++)
        relax<<<1, 1>>>(0); /* smooth's line */
}

__attribute__((noinline)) void adapt()
{
    for (int i = 0; i < 10; i++)
        refine<<<1, 1>>>(0.0); /* adapt's line */
}

int main()
{
    smooth();
    adapt();
    return cudaDeviceSynchronize();
}
