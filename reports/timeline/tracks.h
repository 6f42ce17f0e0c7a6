/* One rank's replay: what the decoder of its records tells the tracks. */
#pragma once

#include "reports/timeline/timeline.h"

struct replayed_thread {
    uint32_t id;
    uint32_t tid;
    const char *name; /* as in struct track, like the next */
    const char *process;
    enum track_type type;
    bool is_main;
    int64_t time_ns; /* that its records' steps add up to */
    double counts[MAX_COUNTERS];
    bool has_counts;         /* for its next region event */
    struct track *tracks[2]; /* by has_samples; made when first used */
};

struct replay {
    struct model *model;
    struct timeline_sink *sink;
    unsigned rank;
    int64_t origin_ns;    /* the date, on this rank's host, at which the time axis begins */
    uint32_t track_count; /* over all ranks so far */
    int64_t sample_ns;    /* the time that one stands for */
    event_factors factors;
    ARRAY(struct replayed_thread *) threads;
    ARRAY(struct timeline_frame) wanted; /* scratch */
};

/* One of the thread's two tracks, made if need be, with its time moved on to `time_ns`. */
struct track *track_at(struct replay *replay, struct replayed_thread *thread, bool has_samples,
                       int64_t time_ns);

void track_set_region(struct replay *replay, struct replayed_thread *thread, uint32_t region);
void track_begin_call(struct replay *replay, struct replayed_thread *thread, uint32_t function);
void track_end_call(struct replay *replay, struct replayed_thread *thread, uint32_t function);
/* The thread was at this context until `time_ns`: for `length_ns`, or if that is 0 as one sample.
 */
void track_add_sample(struct replay *replay, struct replayed_thread *thread, uint32_t context,
                      int64_t time_ns, int64_t length_ns);

/* Work that overlaps the stream's last, as in a graph, becomes a range. */
struct track *track_add_work(struct replay *replay, struct replayed_thread *stream,
                             struct timeline_frame work, int64_t end_ns);

/* Ends and frees all tracks. The main thread's open regions last until `end_ns`. */
void tracks_end(struct replay *replay, int64_t end_ns);
