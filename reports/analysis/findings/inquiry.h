/* What the files that look for findings share. */
#pragma once

#include "reports/analysis/findings/claims.h"
#include "reports/analysis/findings/findings.h"
#include "reports/analysis/time_axis/phase_cuts.h"

struct inquiry {
    const struct model *model;
    finding_list findings;
    double wall;
    double sample_seconds;
    double without_cores;         /* what the run would save with all the cores that it wants */
    struct epoch_profile *epochs; /* NULL if the run has no time axis */
    phase_list stages;
    struct claims claims;
    struct time_budget work;
    struct time_budget waiting; /* for other ranks, for messages or for a core */
    /* Of the tiny I/O that was found: a mean rank's time, and how much more the slowest has. */
    double io_seconds;
    double io_excess;
    unsigned slowest_io_rank;
    /* Of the mean time in MPI: what earlier findings account for. */
    double mpi_explained;
    double imbalance_seconds;
};

/* The share is of the run without its wait for cores, which would hide the job's own faults. */
bool inquiry_matters(const struct inquiry *inquiry, double seconds, double least_share);

/* Ends the sentence with what could be saved: the seconds that claims_settle() granted, or 0. */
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
void find_shared_gpu(struct inquiry *inquiry);
void find_gpu_copies(struct inquiry *inquiry);
void find_tiny_launches(struct inquiry *inquiry);
void find_idle_gpu(struct inquiry *inquiry);
void find_imbalance(struct inquiry *inquiry);
void find_moving_imbalance(struct inquiry *inquiry);
void find_slower_steps(struct inquiry *inquiry);
void find_long_start_up(struct inquiry *inquiry);
void find_growing_memory(struct inquiry *inquiry);
void find_tiny_io(struct inquiry *inquiry);
void find_tiny_messages(struct inquiry *inquiry);
void find_late_partner(struct inquiry *inquiry);
void find_mpi_wait(struct inquiry *inquiry);
void find_idle_threads(struct inquiry *inquiry);
void find_lack_of_cores(struct inquiry *inquiry);
void find_reference_blas(struct inquiry *inquiry);
void find_unoptimised_code(struct inquiry *inquiry);
void find_narrow_vectors(struct inquiry *inquiry);
void find_scalar_loop(struct inquiry *inquiry);
