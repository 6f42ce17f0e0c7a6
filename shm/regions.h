/* The regions' part of the segment: paths, which the rank's threads share, and a record for each
 * thread on each path. Lock-free. It is touched only by a program that has regions. */
#pragma once

#include <stddef.h>

#include "shm/layout.h"

enum {
    SHM_MAX_RECORDS = 1 << 17,
    SHM_REGION_TEXT_BYTES = 4 << 20,
    SHM_REGION_BUCKETS = 1 << 14,
    LONGEST_REGION_NAME = 4096,
    SHM_MAX_GLOBALS = 256,
    LONGEST_GLOBAL_NAME = 255,
    LONGEST_GLOBAL_TEXT = 1023,
};

/* Path 0 is the root, outside all regions. */
struct shm_path {
    _Atomic uint64_t key; /* a hash of what follows; 0 until the entry is complete */
    uint64_t number;      /* a numbered region's id, a function's frame key, or a call's id */
    uint32_t text;        /* an offset into `texts` */
    uint32_t parent;
    uint32_t next; /* in its bucket */
    uint16_t depth;
    uint8_t kind;
    uint8_t api;
    bool is_throttled;
    bool misses_end;
    bool misses_begin;
};

/* A running sum of intervals, which is whole after every single store: twice the ends less the
 * begins, and one more while an interval is open. */
typedef _Atomic int64_t interval_sum;

static inline void interval_open(interval_sum *sum, int64_t reading)
{
    int64_t closed = atomic_load_explicit(sum, memory_order_relaxed);
    atomic_store_explicit(sum, closed - 2 * reading + 1, memory_order_relaxed);
}

static inline void interval_close(interval_sum *sum, int64_t reading)
{
    int64_t open = atomic_load_explicit(sum, memory_order_relaxed);
    if (open & 1)
        atomic_store_explicit(sum, open + 2 * reading - 1, memory_order_relaxed);
}

/* With an open interval ending at `reading`. */
static inline int64_t interval_total(int64_t sum, int64_t reading)
{
    return sum & 1 ? (sum - 1) / 2 + reading : sum / 2;
}

/* What a counter saw over some of a thread's time. It is idle while others have its hardware. */
struct counter_reading {
    int64_t value;
    int64_t running_ns;
    int64_t idle_ns;
};

struct counter_sums {
    interval_sum value;
    interval_sum running_ns;
    interval_sum idle_ns;
};

/* With an open interval ending at `now`. */
struct counter_reading counter_sums_total(const struct counter_sums *sums,
                                          struct counter_reading now);
/* `own`, unless the counter ran for too little of that time to show the event's rate. */
struct counter_reading counter_rate_basis(struct counter_reading own, struct counter_reading wider);
/* The value, and for the idle time what the rate of `basis` gives. */
int64_t counter_estimate(struct counter_reading reading, struct counter_reading basis);

/* Only its thread writes to it. Record 0 is nobody's. */
struct shm_record {
    uint32_t thread_id;
    _Atomic uint32_t path; /* 0 until the entry is complete */
    uint64_t calls;
    interval_sum self_ns; /* on the thread's recorded clock */
    int64_t opened_ns;
    int64_t total_ns;  /* of the calls that have ended; only to decide on throttling */
    bool lacks_counts; /* the counters could not be read around some of its time */
};

enum region_trouble {
    REGIONS_FULL = 1,
    REGIONS_TOO_DEEP = 2,
    REGIONS_WITHOUT_THREAD = 4,
    REGIONS_WITHOUT_COUNTERS = 8,
    REGIONS_KOKKOS_DECLINED = 16,
    REGIONS_ONE_SIDED_POINTCUT = 32,
    REGIONS_GLOBALS_FULL = 64,
};

/* A value with which the program describes its run, as --meta does. */
struct shm_global {
    _Atomic uint64_t key; /* a hash of its name; 0 while the entry is free */
    _Atomic enum global_type {
        GLOBAL_UNSET,
        GLOBAL_INT,
        GLOBAL_UNSIGNED,
        GLOBAL_REAL,
        GLOBAL_TEXT
    } type;
    char name[LONGEST_GLOBAL_NAME + 1];
    union {
        int64_t integer;
        double real;
        char text[LONGEST_GLOBAL_TEXT + 1];
    };
};

struct shm_regions {
    _Atomic uint32_t path_count;
    _Atomic uint32_t record_count;
    _Atomic uint32_t text_bytes_used;
    _Atomic uint32_t troubles;
    _Atomic uint32_t apis_held_by_others; /* a bit for each enum region_api */
    _Atomic uint32_t absent_forward_targets;
    _Atomic uint64_t window_entries;
    _Atomic uint32_t buckets[SHM_REGION_BUCKETS];
    struct shm_global globals[SHM_MAX_GLOBALS];
    struct shm_path paths[MAX_REGION_PATHS];
    struct shm_record records[SHM_MAX_RECORDS];
    char texts[SHM_REGION_TEXT_BYTES];
    struct counter_sums counts[]; /* for each record, one for each counter */
};

static inline size_t shm_regions_size(unsigned counter_count)
{
    return sizeof(struct shm_regions) +
           (size_t)SHM_MAX_RECORDS * counter_count * sizeof(struct counter_sums);
}

struct region_name {
    enum region_kind kind;
    enum region_api api;
    uint64_t number;
    const char *text;
    size_t length;
};

/* Never 0. */
uint64_t region_text_hash(const char *text, size_t length);

/* These return 0 if there is no room. A function that is already on the path, and any region that
 * is on a deep one, gives that earlier path: recursion does not grow the table. */
uint32_t regions_path(struct shm_regions *regions, uint32_t parent, const struct region_name *name);
uint32_t regions_new_record(struct shm_regions *regions, uint32_t thread_id, uint32_t path);

/* The entry with this name, which is made if need be. NULL if there is no room. */
struct shm_global *regions_global(struct shm_regions *regions, const char *name);
