/* The events of -E, and the counters that measure them on this machine. */
#pragma once

#include "format/vocabulary.h"
#include "launcher/cli/options.h"
#include "launcher/events/event_names.h"

struct counter {
    struct perf_event_attr event;
    uint64_t fixed_period; /* 0: follows the event's rate */
    const char *name;      /* of the first event that needs it; NULL for the clock of the times */
};

struct event {
    const char *name;      /* as the user spelled it */
    char *why_unavailable; /* NULL if it is measured */
    unsigned term_count;
    struct {
        unsigned counter;
        double factor;
    } terms[MAX_TERMS];
};

struct events {
    ARRAY(struct event) list;
    unsigned counter_count;
    struct counter counters[MAX_COUNTERS];
};

/* Refuses an unknown name, and warns of each event that this machine cannot count. */
void events_resolve(const struct options *options, struct events *events);

void events_print_available(void);
