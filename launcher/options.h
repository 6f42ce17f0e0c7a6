/* prun's command line and PRUN_* variables. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "format/rank_set.h"

enum { MIN_MEMORY_MB = 8 };

enum inject_mode { INJECT_AUTO, INJECT_AUDIT, INJECT_PRELOAD };

struct event_request {
    char *name;
    uint64_t period; /* 0: prun chooses */
};

struct options {
    ARRAY(struct event_request) events;
    unsigned call_groups; /* a bit for each enum call_group */
    bool mpi_sync;
    unsigned frequency;
    char *output;
    bool report;
    bool quiet;
    bool strict;
    bool list_events;
    rank_set ranks; /* empty: all */
    json_t *meta;
    enum inject_mode inject;
    size_t memory_bytes;
    char **command; /* empty if none was given */
};

/* Returns NULL, or an allocated message. */
char *options_parse(int argc, char **argv, struct options *options);
