/* libpfm, in a file of its own because its header has its own copy of the kernel's. */
#pragma once

#include <stdbool.h>

struct perf_event_attr;

bool native_event_encode(const char *name, struct perf_event_attr *event);
