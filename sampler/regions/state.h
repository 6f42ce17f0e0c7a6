/* A thread's regions, as the files of this folder share them. */
#pragma once

#include "sampler/regions/regions.h"
#include "shm/regions.h"

enum { MOST_OPEN_REGIONS = 1 << 14, CACHED_PLACES = 1 << 10 };

/* A path, and this thread's record on it. */
struct place {
    uint32_t path;
    uint32_t record;
};

struct open_region {
    uint64_t match; /* what its end names: an id, an address or the hash of its name */
    uint64_t text_hash;
    uintptr_t domain;
    int64_t begin_ns;
    struct activation activation; /* of a function */
    void *forwarded;
    struct place own;
    struct place timed; /* that gets the time: the one around, if its own is throttled */
    uint16_t echo_apis; /* a bit for its own, and for each that passed it on */
    uint8_t api;
    uint8_t kind;
    bool is_counted;
    bool is_echo; /* one API passed it on to another, which is this one */
    bool opens_window;
};

struct region_counters {
    int fds[MAX_COUNTERS];
    uint64_t ids[MAX_COUNTERS];
    unsigned open_count;
    bool were_sought;
    /* As last put into the timeline. */
    struct counter_reading readings[MAX_COUNTERS];
    int64_t estimates[MAX_COUNTERS];
};

struct region_state {
    uintptr_t busy_sp; /* a signal handler's regions inside our own work are passed over */
    uint32_t depth;
    uint32_t excess;   /* open beyond MOST_OPEN_REGIONS */
    uint32_t owner_id; /* of its records */
    pid_t owner_pid;
    uint32_t running_record;
    int64_t running_word; /* the thread's recording word when that record began to run */
    bool timeline_is_cut;
    struct region_counters counters;
    struct cached_place {
        uint64_t key;
        uint32_t parent;
        struct place place;
    } cache[CACHED_PLACES];
    struct open_region open[MOST_OPEN_REGIONS];
    uint32_t records[MAX_REGION_PATHS];
};

/* NULL if there is no memory. */
struct region_state *region_state_of(struct thread *thread);

/* All zeros if the tables are full. */
struct place place_find(struct region_state *state, uint32_t parent,
                        const struct region_name *name);
struct place place_find_mark(struct region_state *state, uint32_t parent,
                             const struct region_mark *mark);

/* The same, cached. `key` stands for the mark. */
static inline struct place place_of_mark(struct region_state *state, uint32_t parent, uint64_t key,
                                         const struct region_mark *mark)
{
    struct cached_place *cached =
        &state->cache[((key + parent) * UINT64_C(0x9e3779b97f4a7c15) >> 40) % CACHED_PLACES];
    if (cached->key != key || cached->parent != parent)
        *cached = (struct cached_place){key, parent, place_find_mark(state, parent, mark)};
    return cached->place;
}
