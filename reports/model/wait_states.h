/* What the timelines say of the time in MPI: how much of it was waiting for a late partner, and
 * which code made that partner late. Seconds are sums over ranks and threads. */
#pragma once

#include "base/rank_set.h"

enum wait_kind { LATE_SENDER, LATE_RECEIVER, LATE_FOR_COLLECTIVE, WAIT_KINDS };

/* What is neither waiting nor transfer could not be split. */
struct wait_split {
    double seconds;
    double waiting;
    double transfer;
};

/* The causes that are no code. */
enum { PLACE_OFF_CPU, PLACE_FEW_SAMPLES, FIRST_PLACE_IN_CODE };

#define OFF_CPU_NAME "[off the CPU]"
#define FEW_SAMPLES_NAME "[too few samples]"
#define NO_RANK UINT32_MAX

/* A function, with the site of its call unless it is the program's own. It can be an MPI call at
 * which ranks wait, a cause of waiting, or both. */
struct wait_place {
    uint32_t function;
    uint32_t site;

    double calls;
    struct wait_split split;
    double waiting_by_kind[WAIT_KINDS];
    double main_threads_waiting;
    unsigned awaited_rank; /* most; or NO_RANK */

    double caused;
    unsigned causing_rank; /* most; or NO_RANK */
};

/* The part of the waiting at one place that is due to another. */
struct wait_blame {
    uint32_t place;
    uint32_t cause;
    double seconds;
};

struct rank_waits {
    unsigned rank;
    struct wait_split split;
    double awaited; /* by others, whatever made it late */
};

struct wait_states {
    struct model *names; /* whose catalog the places refer to */
    ARRAY(struct wait_place) places;
    ARRAY(struct wait_blame) charges; /* the largest first */
    ARRAY(struct rank_waits) ranks;
    struct wait_split total;
    double
        doubtful; /* the most that the hosts' clocks can have moved between waiting and transfer */
    char *clock_accuracy;
    rank_set damaged_ranks;
};

/* Takes NULL too. */
void wait_states_free(struct wait_states *states);
