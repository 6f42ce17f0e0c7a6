/* From an event's name to the perf events that make it up: perf's names, then native names through
 * libpfm, which is PAPI's own table of them, then PAPI's presets. */
#pragma once

#include "launcher/events/perf.h"

enum { MAX_TERMS = 12, EVENT_TEXT_SIZE = 400 };

/* Plain data, so that it can come back from another process. */
struct event_definition {
    enum {
        DEFINITION_PENDING,
        DEFINITION_UNKNOWN,
        DEFINITION_MISQUALIFIED, /* the name is known, but not what follows it */
        DEFINITION_UNAVAILABLE,
        DEFINITION_FOUND
    } outcome;
    char remark[EVENT_TEXT_SIZE]; /* the nearest spelling if unknown; the reason if unavailable */
    unsigned term_count;
    struct event_term {
        struct perf_event_attr event;
        double factor; /* the event is the sum of its terms, each times its factor */
    } terms[MAX_TERMS];
};

typedef void event_visitor(const char *name, const char *description, void *context);

/* Completes a definition whose first term has its event. */
static inline void event_mean_single(struct event_definition *definition)
{
    definition->outcome = DEFINITION_FOUND;
    definition->term_count = 1;
    definition->terms[0].factor = 1;
}

/* Leaves `definition` pending if only the catalog can tell. */
void event_name_resolve(const char *name, struct event_definition *definition);
/* The last resort, for the presets that the kernel has too. */
void event_name_resolve_generic(const char *name, struct event_definition *definition);

/* These load the catalog: see catalog/catalog.h. */
void event_name_resolve_with_catalog(const char *name, struct event_definition *definition);
void event_name_suggest(const char *name, struct event_definition *definition);
void event_names_each(event_visitor *visit, void *context);
/* NULL if the catalog loads; else the reason and the remedy. */
const char *event_names_why_few(void);
