/* What the sampler itself must know of CUDA. */
#pragma once

/* The driver loads the library that this names, and calls its InitializeInjection. */
#define CUDA_INJECTION_VARIABLE "CUDA_INJECTION64_PATH"
#define CUDA_DRIVER "libcuda.so*"

/* A tool calls one of these before any other that matters to a second tool. */
#define CUPTI_CLAIMS(X)                       \
    X(cuptiSubscribe)                         \
    X(cuptiSubscribe_v2)                      \
    X(cuptiActivityRegisterCallbacks)         \
    X(cuptiActivityRegisterCallbacks_v2)      \
    X(cuptiActivityRegisterTimestampCallback) \
    X(cuptiActivitySetAttribute)              \
    X(cuptiActivityEnable)                    \
    X(cuptiFinalize)
