/* The values of the options for regions and the timeline. Each returns NULL or what is wrong. */
#pragma once

char *set_trace_limit(void *options, const char *value);
char *set_time_window(void *options, const char *value);
char *set_region_window(void *options, const char *value);
char *add_forward_targets(void *options, const char *value);
char *add_forward_names(void *options, const char *value);
