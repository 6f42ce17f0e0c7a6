/* Tells memory that keeps growing from memory that is allocated once, in a few stages, or again and
 * again. */
#pragma once

#include "reports/model/history.h"

/* `bytes` has a value for each epoch, which is 0 where it was not measured. */
struct memory_trend memory_trend_of(const uint64_t *bytes, uint32_t epochs, double epoch_seconds);
