/* One rank's profile in memory, whichever version of the format it came from. A measurement is a
 * cell: the weight of one metric, on one stack, in one thread and region, spread over epochs.
 * docs/format.md specifies the files. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "base/support.h"
#include "format/encoding.h"
#include "format/sample_periods.h"
#include "format/vocabulary.h"

enum { MAX_METRICS = 1024 };

enum metric_scope {
    SCOPE_STACKS, /* has cells */
    SCOPE_RANK,   /* a scalar: has one value for the rank */
    SCOPE_COUNT
};

/* How two stretches of time, or two threads, give one value. */
enum metric_merge { MERGE_SUM, MERGE_MAX, MERGE_COUNT };

struct profile_metric {
    char *name;  /* identifies it across ranks and releases, and is its key in JSON */
    char *label; /* for people, such as "peak memory" */
    char *unit;  /* UNIT_NS, UNIT_BYTES, UNIT_COUNT, or a word to print as it is */
    enum metric_scope scope;
    enum metric_merge merge;
    uint64_t value;     /* a scalar's */
    uint64_t *by_epoch; /* a scalar's value in each epoch, 0 where it was not measured; or NULL */
};

#define PEAK_MEMORY_NAME "peak_memory_bytes"
/* The machine's, or the limit of the job's control group if that is less. */
#define NODE_MEMORY_NAME "node_memory_bytes"
#define TORN_PYTHON_STACKS_NAME "torn_python_stacks"
/* The time off the CPU of all threads but the main one, whose own is METRIC_OFF_CPU. */
#define WAITING_METRIC_NAME "waiting"

/* Facts: the dates between which MPI ran, and where the sampled modules' paths led. */
#define MPI_START_FACT "mpi_start"
#define MPI_END_FACT "mpi_end"
#define REAL_PATHS_FACT "real_paths"
/* The period of the samples in each epoch, in µs. It is absent if the rate never fell. */
#define EPOCH_PERIODS_FACT "epoch_periods"

#define UNIT_NS "ns"
#define UNIT_BYTES "bytes"
#define UNIT_COUNT ""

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
    THREAD_STREAM = 8, /* a device's stream, numbered by `tid`; never add its time to the host's */
};

/* A place within the rank: a thread of a process, or a device's stream. */
struct profile_thread {
    uint32_t pid;
    uint32_t tid;
    uint32_t program; /* a module's number */
    unsigned flags;
    uint64_t lifetime_ns;
    uint32_t order; /* of starting, within the rank */
    char *name;     /* NULL if it is not known */
};

/* The kinds of frames. A file may bring others, which are shown by their names all the same. */
#define FRAME_NATIVE "native"
#define FRAME_PYTHON "python"
#define FRAME_GENERATED "generated"
#define FRAME_GPU "gpu"
#define FRAME_MARKER "marker"

/* A frame that brings its own name, where native code is named from its module's symbols. */
struct named_frame {
    char *kind;
    char *name;
    char *file;          /* or "" */
    uint32_t first_line; /* of the function, or 0 */
    uint32_t line;       /* that was running, or 0 */
};

/* Generated code can get its name long after the timeline has met it. */
struct late_frame {
    uint64_t address; /* in module 0 */
};

/* Modules and nodes are numbered from 1: node n is nodes.items[n - 1]. Parent 0 is the root. */
struct profile_node {
    uint32_t parent;
    uint32_t module;
    uint64_t address; /* as the module's ELF file states it, inside the instruction */
};

struct profile_cell {
    uint32_t node;
    uint32_t thread; /* an index into threads */
    uint32_t metric; /* an index into metrics */
    uint64_t samples;
    uint64_t weight;
    uint32_t region; /* the innermost around it; 0 for none */
    uint32_t entry;  /* only while recording: the entry of the shared tree that it copies, or 0 */
    /* Only in reports, in seconds and Hz; 0 at a fixed rate. See sample_periods.h. */
    float mean_period;
    float mean_rate;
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
    uint32_t node; /* the caller's whole stack; 0 if only the site is known */
};

/* The rank's messages to one partner, or what it fetched from there with one-sided calls. */
struct profile_peer {
    uint32_t number; /* 1 + the partner's rank; 0 if that is not known */
    bool is_fetched;
    uint64_t messages;
    uint64_t bytes;
};

/* Tells a rank that sent nothing from one that did not count. */
#define COUNTS_PEERS_FACT "counts_peers"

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

/* The part of a cell's weight that fell into one epoch. */
struct epoch_weight {
    uint32_t cell; /* an index into cells */
    uint32_t epoch;
    uint64_t weight;
};

enum { MAX_EPOCHS = 128 };

/* Equal stretches of time that cover the run; it starts in the first and ends in the last. Their
 * length is a power of two and their edges are multiples of it, so those of all ranks nest. */
struct profile_epochs {
    uint32_t count; /* 0 in version 1 */
    uint64_t length_ns;
    uint64_t first_edge_ns; /* since 1970 */
    /* By cell and then by epoch. A cell's add up to its weight. Empty until they are decoded. */
    ARRAY(struct epoch_weight) weights;
    size_t attachments_offset; /* in the file that it was decoded from */
};

struct profile {
    json_t *facts;
    /* The three times of enum metric, then `counter_count` counters, then any others. */
    ARRAY(struct profile_metric) metrics;
    uint32_t counter_count;
    ARRAY(struct named_frame) named_frames;
    ARRAY(struct profile_module) modules;
    ARRAY(struct profile_thread) threads;
    ARRAY(struct profile_node) nodes;
    ARRAY(struct profile_cell) cells;
    ARRAY(struct profile_call) calls;
    ARRAY(struct profile_peer) peers; /* by their numbers */
    ARRAY(struct profile_region) regions;
    ARRAY(struct region_time) region_times;
    ARRAY(struct late_frame) late_frames;
    struct profile_epochs epochs;
};

/* Begins the table of metrics with the times and the counters. */
void profile_start_metrics(struct profile *profile, unsigned counter_count);

struct metric_description {
    const char *name;
    const char *label;
    const char *unit;
    enum metric_scope scope;
    enum metric_merge merge;
};

/* The pointer lasts until the next metric is added. */
struct profile_metric *profile_add_metric(struct profile *profile,
                                          struct metric_description metric);
/* NULL if the rank has none of that name. */
struct profile_metric *profile_find_metric(const struct profile *profile, const char *name);

static inline bool profile_metric_is_counter(const struct profile *profile, uint32_t metric)
{
    return metric >= METRIC_FIRST_COUNTER && metric < METRIC_FIRST_COUNTER + profile->counter_count;
}

/* NULL for native code and for the markers of enum marker. */
static inline const struct named_frame *profile_named_frame(const struct profile *profile,
                                                            const struct profile_node *node)
{
    return node->module || node->address < FIRST_NAMED_FRAME
               ? NULL
               : &profile->named_frames.items[node->address - FIRST_NAMED_FRAME];
}

/* Leaves the cells, and the scalars that have a value by epoch, only what they had in the epochs
 * that lie wholly between the two dates. Cells with nothing there go, and so do the other
 * epochs. They must have been decoded. Facts, calls and regions' times stay the whole run's. */
void profile_keep_epochs(struct profile *profile, uint64_t from_ns, uint64_t to_ns);

#define RANK_MAGIC "PRUNRANK"
#define EPOCHS_MAGIC "PRUNWHEN"

struct bytes profile_encode(const struct profile *profile);
/* Free `profile` either way. After success every index is in range, parents precede children, and
 * depth is bounded. */
struct error *profile_decode(const struct bytes *file, struct profile *profile);
/* Adds the epochs' weights and the scalars' `by_epoch`, which profile_decode() skips. Give it the
 * same file. */
struct error *profile_decode_epochs(const struct bytes *file, struct profile *profile);
void profile_free(struct profile *profile);
