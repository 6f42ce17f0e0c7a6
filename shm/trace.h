/* The timeline's part of the segment: a fixed pool of chunks. A thread fills one at a time, and the
 * launcher empties and frees them. */
#pragma once

#include "shm/layout.h"

enum { TRACE_CHUNKS = SHM_MAX_THREADS + 512, CHUNK_EVENTS = 254, CHUNKS_PER_WAKE = 256 };

/* `value` is the time on CLOCK_MONOTONIC, unless the kind says otherwise. */
struct shm_event {
    int64_t value;
    uint32_t subject;
    uint32_t kind; /* an enum trace_record */
};

struct shm_chunk {
    uint32_t thread_id;
    uint32_t slot;
    int32_t pid;
    int32_t tid;
    _Atomic uint32_t used;
    _Atomic bool is_closed;
    struct shm_event events[CHUNK_EVENTS];
};

enum { CHUNK_FREE, CHUNK_CLAIMED, FIRST_CHUNK_SEQUENCE };

struct shm_trace {
    _Atomic bool keeps_details; /* regions, calls and messages */
    _Atomic bool keeps_samples;
    _Atomic uint32_t cursor;  /* no chunk below it is likely to be free */
    _Atomic uint32_t is_full; /* a thread waits for the launcher to clear this */
    _Atomic uint32_t chunks_used;
    _Atomic uint64_t dropped_events;
    _Atomic uint64_t sequence;
    /* For a chunk in use, FIRST_CHUNK_SEQUENCE and its place in the order of claims. */
    _Atomic uint64_t states[TRACE_CHUNKS];
    _Alignas(64) struct shm_chunk chunks[TRACE_CHUNKS];
};
