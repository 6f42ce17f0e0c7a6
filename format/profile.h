/* One rank's profile, as its file holds it. docs/format.md is the specification. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "base/support.h"
#include "format/encoding.h"
#include "format/vocabulary.h"

struct profile_module {
    char *path;
    char *id; /* the build id in hex, "crc" and a checksum, or "" if neither could be had */
    unsigned flags;
};

/* The id becomes a file's name. */
static inline bool module_id_is_valid(const char *id)
{
    return !id[strspn(id, "0123456789abcdefr")];
}

enum thread_flag {
    THREAD_MAIN = 1,   /* the rank's main thread, whose wall time is Table 1 */
    THREAD_LEADER = 2, /* the first thread of a process */
    THREAD_POOL = 4,   /* stands for all the threads that have no entry of their own */
};

struct profile_thread {
    uint32_t pid;
    uint32_t tid;
    uint32_t program; /* a module's number */
    unsigned flags;
    uint64_t lifetime_ns;
    uint32_t order; /* of starting, within the rank */
};

/* Modules and nodes are numbered from 1: node n is nodes.items[n - 1]. Parent 0 is the root. */
struct profile_node {
    uint32_t parent;
    uint32_t module;
    uint64_t address; /* as the module's ELF file states it, inside the instruction; or a marker */
};

struct profile_cell {
    uint32_t node;
    uint32_t thread; /* an index into threads */
    uint32_t metric;
    uint64_t samples;
    uint64_t weight;
    uint32_t region; /* the innermost around it; 0 for none */
};

/* One thread's calls to one wrapped function from one place. */
struct profile_call {
    char *name;
    char *file; /* for I/O; else, or if it is not known, "" */
    enum call_group group;
    uint32_t thread; /* 0 for the main thread; other numbers only tell threads apart */
    uint32_t module; /* of the call site, or 0 if that is not known */
    uint64_t address;
    unsigned size_bin;
    uint64_t calls;
    uint64_t ns;
    uint64_t bytes;
    uint64_t live_at_peak;
};

enum region_flag {
    REGION_THROTTLED = 1, /* only counted: its time is in the region around it */
    REGION_MISSES_END = 2,
    REGION_MISSES_BEGIN = 4,
};

/* A path of regions, numbered from 1 like the nodes. */
struct profile_region {
    uint32_t parent;
    enum region_kind kind;
    enum region_api api;
    unsigned flags;
    char *name;
    uint32_t module; /* a function's */
    uint64_t number; /* a numbered region's id, a function's address, or a call's group */
};

/* One thread's time in a region, without the regions inside it but with its wrapped calls. */
struct region_time {
    uint32_t region;
    uint32_t thread; /* 0 for the main thread, else 1 + the thread's `order` */
    uint64_t calls;
    uint64_t self_ns;
    bool counts_are_sampled;
    uint64_t counts[MAX_COUNTERS];
};

struct profile {
    json_t *facts;
    ARRAY(struct profile_module) modules;
    ARRAY(struct profile_thread) threads;
    ARRAY(struct profile_node) nodes;
    ARRAY(struct profile_cell) cells;
    ARRAY(struct profile_call) calls;
    ARRAY(struct profile_region) regions;
    ARRAY(struct region_time) region_times;
};

struct bytes profile_encode(const struct profile *profile);
/* Free `profile` either way. After success
 * every index is in range, parents precede children, and depth is bounded. */
struct error *profile_decode(const struct bytes *file, struct profile *profile);
struct error *profile_decode_payload(const struct bytes *payload, struct profile *profile);
void profile_free(struct profile *profile);
