/* Splits each MPI call that completes operations. It waits until the last of their partners has
 * come, and the rest is transfer. */
#pragma once

#include "reports/timeline/waits/blame.h"
#include "reports/timeline/waits/operations.h"
#include "reports/timeline/waits/time_queue.h"

enum { MOST_CALL_PARTS = 4 };

/* One call, or several from one place with gaps between them. */
struct call_part {
    uint32_t place;
    int64_t begin_ns;
    int64_t end_ns;
    int64_t inside_ns;
};

/* With the probes and fruitless tests that led up to it, since a thread waits in those too. */
struct mpi_call {
    struct actor *actor;
    struct call_part parts[MOST_CALL_PARTS];
    unsigned part_count;
    struct operation *operations; /* which it holds */
    int64_t end_ns;
    bool is_due;
    size_t unsettled;
};

struct splitter {
    struct wait_states *states;
    int64_t clock_error_ns;
    struct matcher *matcher;
    struct blame blame;
    time_queue calls; /* by their ends */
    size_t queued_operations;
    struct map pair_numbers;
    ARRAY(int64_t) pair_meetings; /* when one of two ranks last waited for the other */
};

/* `clock_error_ns` is between hosts, and below 0 if it is not known. */
void splitter_begin(struct splitter *splitter, struct wait_states *states, int64_t clock_error_ns);
/* Splits what is left, and charges the waits. */
void splitter_end(struct splitter *splitter);

/* Counts time in MPI, before it is known what it was. */
void splitter_count(struct splitter *splitter, const struct actor *actor,
                    const struct call_part *part, bool is_transfer);
/* Takes an allocated call over, before its operations are completed. */
void splitter_add(struct splitter *splitter, struct mpi_call *call);
/* Says that all ranks have been read up to that time. */
void splitter_advance(struct splitter *splitter, int64_t time_ns);
