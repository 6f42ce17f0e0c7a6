/* A GPU made of clocks, for machines that have none. stand_in_driver.c and stand_in_cupti.c follow
 * NVIDIA's headers, and are no evidence of how a real driver behaves. This is what lies between
 * them. */
#pragma once

#include <cupti.h>

struct stand_in_work {
    CUpti_ActivityKind kind;
    const char *name;
    CUpti_ActivityMemcpyKind direction;
    int is_pageable;
    int64_t bytes; /* below 0 for memory that is freed */
    uint64_t ns;
    /* The driver fills these in. */
    uint32_t device, stream, correlation;
    uint64_t start, end;
};

extern struct stand_in_hooks {
    void (*call)(CUpti_CallbackDomain domain, CUpti_CallbackId id, CUpti_ApiCallbackSite site,
                 uint32_t correlation);
    void (*work)(const struct stand_in_work *work);
} stand_in_hooks;

/* On the date's clock, as CUPTI's is. */
uint64_t stand_in_now(void);
