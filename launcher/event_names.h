/* From an event's name to the perf events that make it up: perf's names, then native names through
 * libpfm, which is PAPI's own table of them, then PAPI's presets. */
#pragma once

#include "launcher/perf.h"

enum { MAX_TERMS = 12, EVENT_TEXT_SIZE = 160 };

/* Plain data, so that it can come back from another process. */
struct event_meaning {
    enum { MEANING_PENDING, MEANING_UNKNOWN, MEANING_UNAVAILABLE, MEANING_FOUND } outcome;
    char remark[EVENT_TEXT_SIZE]; /* the nearest spelling if unknown; the reason if unavailable */
    unsigned term_count;
    struct event_term {
        struct perf_event_attr event;
        double factor; /* the event is the sum of its terms, each times its factor */
    } terms[MAX_TERMS];
};

/* Leaves `meaning` pending if only PAPI can tell. */
void event_name_resolve(const char *name, struct event_meaning *meaning);

/* These start PAPI, which may load GPU libraries, start threads or crash: keep it out of the
 * process that runs the job. */
void event_name_resolve_with_papi(const char *name, struct event_meaning *meaning);
void event_names_each(void (*visit)(const char *name, const char *description, void *context),
                      void *context);
