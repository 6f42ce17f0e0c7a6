/* Timelines of MPI ranks that a test plays step by step, in milliseconds. Each has a sample about
 * every 4 ms, as a real one does. */
#pragma once

#include "format/trace_records.h"
#include "reports/model/model.h"

struct played_rank {
    struct profile profile;
    struct bytes records;
    double now;
    double next_sample;
    int64_t written_ns;
    struct word_table functions; /* each is called by main */
    ARRAY(uint32_t) nodes;
    struct word_table calls;
    uint32_t open_call;
    uint32_t open_node;
    const char *host;
    double clock_lead; /* of its host's date */
};

struct played_rank *played_ranks_new(unsigned count);
void play_work(struct played_rank *rank, const char *function, double length);
/* Time without a core. */
void play_gap(struct played_rank *rank, double length);

/* Between these two go the records of the call. */
void play_begin(struct played_rank *rank, const char *call, const char *caller);
void play_end(struct played_rank *rank, double end);
void play_message(struct played_rank *rank, enum trace_record kind, unsigned peer, unsigned tag);

/* Writes the ranks into a temporary folder, frees them, and loads that. */
struct model played_model(struct played_rank *ranks, unsigned count, struct selection selection);
/* Also removes its folder. */
void played_model_free(struct model *model);
