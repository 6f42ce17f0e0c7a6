/* libpfm, in a file of its own because its header has its own copy of the kernel's. */
#pragma once

#include <stdbool.h>

struct perf_event_attr;

enum native_outcome { NATIVE_UNKNOWN, NATIVE_MISQUALIFIED, NATIVE_FOUND };

enum native_outcome native_event_encode(const char *name, struct perf_event_attr *event);

/* The events that count for one thread, spelled as PAPI spells them. */
void native_events_each(void (*visit)(const char *name, const char *description, void *context),
                        void *context);
