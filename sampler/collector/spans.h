/* Ranges that are matched by an id. They need not nest, and may end on another thread. */
#pragma once

#include "sampler/api/find_bridge.h"

struct span_id {
    enum region_api api;
    uint64_t words[4];
};

void span_begin(struct span_id id, const char *name);
void span_end(struct span_id id);
