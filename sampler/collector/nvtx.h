/* NVTX3's protocol between a program and the tool that NVTX_INJECTION64_PATH names. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { NVTX_CALLBACKS_TABLE = 1, NVTX_VERSION_TABLE = 3, NVTX_VERSION = 3 };
enum { NVTX_CORE = 1, NVTX_CORE2 = 5, NVTX_MODULE_COUNT = 7, NVTX_SLOT_COUNT = 16 };

enum nvtx_core_slot {
    NVTX_START_EX = 4,
    NVTX_START_A,
    NVTX_START_W,
    NVTX_END,
    NVTX_PUSH_EX,
    NVTX_PUSH_A,
    NVTX_PUSH_W,
    NVTX_POP,
};

enum nvtx_core2_slot {
    NVTX_DOMAIN_START = 2,
    NVTX_DOMAIN_END,
    NVTX_DOMAIN_PUSH,
    NVTX_DOMAIN_POP,
    NVTX_REGISTER_A = 10,
    NVTX_REGISTER_W,
    NVTX_CREATE_A,
    NVTX_CREATE_W,
};

struct nvtx_callbacks {
    size_t size;
    /* Gives pointers to the module's slots. Returns 1 on success. */
    int (*get_slots)(int module, void ****slots, unsigned *count);
};

typedef const void *nvtx_table_getter(uint32_t table);
