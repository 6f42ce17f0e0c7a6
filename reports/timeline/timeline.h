/* Replays the ranks' timelines, one after the other, as tracks on which frames begin and end. On a
 * track, frames nest and time never runs backwards, whatever was dropped or cut off. Times are
 * nanoseconds since the run's first rank began. */
#pragma once

#include "format/trace_records.h"
#include "reports/timeline/alignment.h"

struct timeline_frame {
    uint32_t function;
    uint32_t region; /* 0 for a sampled function or a wrapped call */
    int64_t begin_ns;
};

/* Its number counts the collectives on that communicator from 1, and is the same on all its ranks.
 */
struct timeline_collective {
    uint32_t communicator;
    uint64_t number;
};

/* A thread has two tracks: its regions and wrapped calls, and its sampled stacks. */
struct track {
    unsigned rank;
    uint32_t number; /* from 1, and unique among all ranks' tracks */
    uint32_t tid;
    /* Either may be NULL. They last until the rank ends. */
    const char *name;
    const char *process; /* only if it is not the main one, and has a name */
    enum track_type type;
    bool is_main;
    bool has_samples;
    int64_t time_ns;
    ARRAY(struct timeline_frame) stack; /* without the frame that a step is about */
    bool has_counts;
    double events[MAX_COUNTERS];
    struct timeline_collective collective; /* of the call that is ending; or zeros */
    size_t own;                            /* for the sink's own use */
};

struct timeline_message {
    bool is_sent;
    unsigned peer;
    uint32_t tag;
    uint64_t bytes;
    bool has_communicator; /* not in version 1 */
    uint32_t communicator; /* the same on both ranks; 0 if it is not known */
};

/* A rank's use of resources, averaged over the time since its previous record of them. */
struct timeline_usage {
    int64_t time_ns;
    double busy_cores;
    double resident_bytes;
    double event_rates[MAX_COUNTERS];
};

/* The work that has just been replayed on a stream, and the track of the thread that asked for it.
 */
struct timeline_launch {
    const struct track *launcher;
    int64_t time_ns;
    struct timeline_frame work;
    uint64_t bytes;
};

/* Any function may be NULL. A rank's first track is its main thread's regions, and is always there.
 */
struct timeline_sink {
    bool skips_samples;
    bool is_quiet; /* gives no warning of damaged files, since another replay follows */
    const struct alignment *alignment; /* NULL to have it found */
    void (*begin_rank)(struct timeline_sink *sink, unsigned rank);
    void (*begin_track)(struct timeline_sink *sink, struct track *track);
    void (*step)(struct timeline_sink *sink, const struct track *track, struct timeline_frame frame,
                 bool begins);
    /* A range that need not nest, which ends at the track's time. */
    void (*span)(struct timeline_sink *sink, const struct track *track,
                 struct timeline_frame frame);
    void (*message)(struct timeline_sink *sink, const struct track *track,
                    const struct timeline_message *message);
    void (*launch)(struct timeline_sink *sink, const struct track *stream,
                   const struct timeline_launch *launch);
    void (*usage)(struct timeline_sink *sink, unsigned rank, const struct timeline_usage *usage);
    void (*end_track)(struct timeline_sink *sink, struct track *track);
};

void timeline_replay(struct model *model, struct timeline_sink *sink, size_t most_ranks);

/* A region's name is as the program gave it, without the prefix that tables add. */
static inline const char *timeline_frame_name(const struct model *model,
                                              struct timeline_frame frame)
{
    return frame.region ? model->regions.nodes.items[frame.region].name
                        : model_export_name(model, frame.function);
}

/* The seconds by which two ranks' dates may disagree before any alignment; below 0 if that is not
 * known. */
double timeline_clock_error(const struct overview *overview);
/* The same, once the timelines have been aligned. */
double timeline_aligned_error(const struct overview *overview, const struct alignment *alignment);

/* What the timelines lack, as words to follow their size; "" if they are whole. */
const char *timeline_loss(const struct overview *overview);

/* The caller frees these. */
char *track_title(const struct track *track);
/* A sentence on how well the ranks' times agree, from the ranks' facts alone. */
char *timeline_accuracy(const struct overview *overview);
/* The same, once the timelines have been aligned. */
char *timeline_aligned_accuracy(const struct overview *overview, const struct alignment *alignment);
