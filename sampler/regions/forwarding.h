#pragma once

#include "sampler/regions/bridge.h"

/* Returns the handle for forward_end(), or NULL if the region is not sent on. */
void *forward_begin(uint32_t path, const void *function);
void forward_end(void *handle);
void forward_set(const struct forwarder *forwarder, unsigned absent_targets);
