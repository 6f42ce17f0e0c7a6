/* The values of the options for regions and the timeline. */
#pragma once

#include "base/error.h"

struct error *set_trace_limit(void *options, const char *value);
struct error *set_time_window(void *options, const char *value);
struct error *set_region_window(void *options, const char *value);
struct error *add_forward_targets(void *options, const char *value);
struct error *add_forward_names(void *options, const char *value);
