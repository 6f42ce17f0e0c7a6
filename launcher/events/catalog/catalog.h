/* The names that only libpfm and PAPI know. This folder is a library of its own, so that prun
 * starts without those two. PAPI may load GPU libraries, start threads or crash: keep the library
 * out of the process that runs the job. */
#pragma once

#include "launcher/events/event_names.h"

#define CATALOG_LIBRARY "libprun-events.so"
#define CATALOG_SYMBOL "prun_event_catalog"

struct event_catalog {
    void (*resolve)(const char *name, struct event_definition *definition);
    void (*each)(event_visitor *visit, void *context);
};
