/* Finds the driver and CUPTI in a process that is starting CUDA. */
#pragma once

#include <stdbool.h>

#include "sampler/gpu/cupti_abi.h"
#include "shm/notices.h"

#define FUNCTION_POINTER(name, ...) int (*name)(__VA_ARGS__);
extern struct cupti_functions {
    CUPTI_FUNCTIONS(FUNCTION_POINTER)
} cupti;
extern struct driver_functions {
    DRIVER_FUNCTIONS(FUNCTION_POINTER)
} driver;

/* Fills in both. If it cannot, `failure` says why. */
bool cuda_libraries_load(enum notice *failure);
