/* Launches a kernel through functions that are named as nvcc's stubs are. */
#include <cuda.h>

#include "../burn.h"

static CUfunction kernel;

NOINLINE void __device_stub__Z5relaxx(long long ns)
{
    void *arguments[] = {&ns};
    REQUIRE(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr) ==
            CUDA_SUCCESS);
}

inline void relax(long long ns)
{
    __device_stub__Z5relaxx(ns);
}

int main()
{
    CUcontext context;
    REQUIRE(!cuInit(0) && !cuDevicePrimaryCtxRetain(&context, 0));
    REQUIRE(!cuModuleGetFunction(&kernel, (CUmodule) "_Z5relaxx", "_Z5relaxx"));
    relax(1000000); /* the launch */
    return cuCtxSynchronize();
}
