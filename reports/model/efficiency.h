/* The efficiencies of the POP centre's model, for any stretch of a run: all of it, a region, or a
 * phase. Add each rank's times to the sums, and then ask for the result. The sums stay small
 * however many ranks they have. */
#pragma once

#include "base/support.h"

/* One rank's seconds in the stretch. */
struct rank_use {
    double length; /* the main thread's wall time, without MPI's start and end */
    double useful; /* the part of that outside MPI's communication */
    /* The size of its OpenMP team, or 0 without one; and the team's time outside OpenMP and MPI. */
    double threads;
    double threads_useful;
    bool uses_mpi;
};

/* The ranks whose useful times are within about 1% of each other. */
struct useful_level {
    uint32_t number;
    double ranks;
    double useful;
};

/* All zeros to begin with. */
struct efficiency_sums {
    double length, longest;
    double useful, most_useful;
    double threads_useful, threads_offered;
    bool uses_mpi, has_team;
    ARRAY(struct useful_level) levels; /* falling, down to half of the highest */
};

/* Shares of 1, and NAN where they do not apply. */
struct efficiency {
    double parallel; /* the product of the others */
    double load_balance;
    double communication;
    double openmp;
};

extern const struct efficiency no_efficiency;

void efficiency_add_rank(struct efficiency_sums *sums, struct rank_use use);
/* Those of the `ranks` that were not added count as idle. The greatest useful time is corrected for
 * the noise of samples that weigh `sample_seconds`. */
struct efficiency efficiency_of(const struct efficiency_sums *sums, size_t ranks,
                                double sample_seconds);
void efficiency_sums_free(struct efficiency_sums *sums);

/* Makes it if need be; NULL if it is too low to keep. The pointer lasts until the next call. */
struct useful_level *efficiency_level(struct efficiency_sums *sums, uint32_t number);
