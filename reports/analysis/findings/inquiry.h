/* What the files that look for findings share. */
#pragma once

#include "reports/analysis/findings/findings.h"

/* A part of a mean rank's wall time, out of which findings promise their savings. */
struct time_budget {
    double seconds;
    double promised;
};

struct inquiry {
    const struct model *model;
    finding_list findings;
    double wall;
    double sample_seconds;
    struct time_budget work;
    struct time_budget waiting; /* for other ranks, for messages or for a core */
    /* Of the tiny I/O that was found: a mean rank's time, and how much more the slowest has. */
    double io_seconds;
    double io_excess;
    unsigned slowest_io_rank;
    /* Of the mean time in MPI: what earlier findings account for. */
    double mpi_explained;
    double imbalance_seconds;
    bool has_too_many_blas_threads; /* which is why cores are shared */
};

bool inquiry_matters(const struct inquiry *inquiry, double seconds, double least_share);
/* `seconds`, less those that earlier findings must have promised already. */
double budget_unpromised(const struct time_budget *budget, double seconds);

/* Ends the sentence with what could be saved. */
__attribute__((format(printf, 4, 5))) void inquiry_add(struct inquiry *inquiry, const char *kind,
                                                       double seconds, const char *format, ...);

/* The caller frees it. */
char *inquiry_name(const struct inquiry *inquiry, uint32_t function);
/* The MPI function with most wall time, but for those that start and end the job; or NO_FUNCTION.
 */
uint32_t inquiry_top_mpi_function(const struct inquiry *inquiry);

/* SIZE_MAX if the affinity is not known. */
size_t core_count(const char *affinity);

void find_slow_imports(struct inquiry *inquiry);
void find_gil_queue(struct inquiry *inquiry);
void find_blas_threads(struct inquiry *inquiry);
void find_imbalance(struct inquiry *inquiry);
void find_tiny_io(struct inquiry *inquiry);
void find_tiny_messages(struct inquiry *inquiry);
void find_mpi_wait(struct inquiry *inquiry);
void find_idle_threads(struct inquiry *inquiry);
void find_shared_cores(struct inquiry *inquiry);
