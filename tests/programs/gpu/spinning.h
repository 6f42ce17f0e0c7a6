/* Kernels that spin for a given time, through the driver's interface alone. */
#pragma once

#include <cuda.h>

#include "../burn.h"

#define CHECK(call) REQUIRE((call) == CUDA_SUCCESS)

#define SPINNING_KERNEL(name)                                                             \
    ".visible .entry " name "(.param .u64 ns) { .reg .u64 %t<3>; .reg .pred %is_early;\n" \
    "ld.param.u64 %t0, [ns]; mov.u64 %t1, %globaltimer; add.u64 %t1, %t1, %t0;\n"         \
    "again: mov.u64 %t2, %globaltimer; setp.lt.u64 %is_early, %t2, %t1;\n"                \
    "@%is_early bra again; ret; }\n"

static const char SPINNING_PTX[] =
    ".version 7.0\n.target sm_75\n.address_size 64\n" SPINNING_KERNEL("_Z5relaxx")
        SPINNING_KERNEL("_ZN4mesh6refineEx");

static CUfunction relax, refine;
static CUcontext context;

static inline void use_device(int ordinal)
{
    CUdevice device;
    CUmodule module;
    CHECK(cuInit(0));
    CHECK(cuDeviceGet(&device, ordinal));
    CHECK(cuDevicePrimaryCtxRetain(&context, device));
    CHECK(cuCtxSetCurrent(context));
    CHECK(cuModuleLoadData(&module, SPINNING_PTX));
    CHECK(cuModuleGetFunction(&relax, module, "_Z5relaxx"));
    CHECK(cuModuleGetFunction(&refine, module, "_ZN4mesh6refineEx"));
}

/* A macro, so that the line is the caller's. */
#define LAUNCH(kernel, seconds, stream)                       \
    CHECK(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, \
                         (void *[]){&(long long){(long long)(1e9 * (seconds) + 0.5)}}, NULL))
