/* The sampler's side of -g gpu. */
#pragma once

#include "sampler/calls/wrappers.h"
#include "sampler/devices/device_bridge.h"

extern const struct device_bridge device_bridge;
extern const struct wrapper device_claim_wrappers[];

bool devices_claim(void (*give_way)(void));
