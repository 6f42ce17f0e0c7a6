/* Lends CUPTI buffers, and turns the records that come back in them into events. */
#pragma once

#include "sampler/devices/device_bridge.h"

bool records_start(const struct device_bridge *bridge);
/* CUPTI keeps each buffer in which some work has not ended. */
void records_flush(void);
/* Work that has not ended is counted as lost. */
void records_stop(void);

/* When a buffer last came back. */
int64_t records_returned_ns(void);
