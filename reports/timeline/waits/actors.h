/* The ranks and threads that wait for each other. Their times are nanoseconds on the common axis.
 */
#pragma once

#include "reports/timeline/waits/itinerary.h"

enum { MOST_MEETINGS = 8 };

/* A collective that no member left before the last had come. */
struct meeting {
    uint32_t communicator;
    int64_t time_ns;
};

struct acting_rank {
    unsigned rank;
    uint32_t index; /* among those that are read */
    uint32_t host;
    int64_t sample_ns;                      /* the usual time between two samples */
    int64_t started_ns;                     /* the end of MPI_Init */
    struct meeting meetings[MOST_MEETINGS]; /* the last on each of its latest communicators */
};

struct actor {
    struct acting_rank *rank;
    bool is_main;
    struct itinerary itinerary;
};
