/* prun's command line and PRUN_* variables. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/rank_set.h"

enum { MIN_MEMORY_MB = 8, LEAST_TRACE_LIMIT = 4000 };

enum inject_mode { INJECT_AUTO, INJECT_AUDIT, INJECT_PRELOAD };

struct event_request {
    char *name;
    uint64_t period; /* 0: prun chooses */
};

struct meta_entry {
    char *key;
    char *value;
};

struct window_request {
    int64_t from_ns;
    int64_t until_ns; /* 0 without --window */
    char *region;     /* NULL without --window-region */
    uint64_t first_entry;
    uint64_t last_entry;
};

struct options {
    ARRAY(struct event_request) events;
    bool ignores_craypat_group; /* in PAT_RT_PERFCTR */
    unsigned call_groups;       /* a bit for each enum call_group */
    bool watches_devices;
    bool mpi_sync;
    bool counts_functions;
    bool ignores_regions;
    bool starts_paused;
    struct window_request window;
    unsigned forward_targets; /* a bit for each enum region_api */
    char *forward_names;      /* one on each line; or NULL */
    bool traces;
    uint64_t trace_limit;
    unsigned frequency;
    bool has_fixed_rate; /* the frequency was given */
    char *output;
    bool report;
    bool quiet;
    bool strict;
    bool list_events;
    rank_set ranks; /* empty: all */
    ARRAY(struct meta_entry) meta;
    enum inject_mode inject;
    size_t memory_bytes;
    int64_t patience_ns;
    char **command; /* empty if none was given */
};

struct error *options_parse(int argc, char **argv, struct options *options);

/* The lowest that is profiled, which speaks for all. */
unsigned options_first_rank(const struct options *options);
