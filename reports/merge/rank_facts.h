/* Adds a rank's facts to the overview. */
#pragma once

#include "reports/model/overview.h"

void overview_add_rank(struct overview *overview, unsigned rank, const struct profile *profile);
/* Once all are in. `present` have a file, and `wanted` may be empty for all. */
void overview_find_missing(struct overview *overview, const rank_list *present,
                           const rank_set *wanted);

/* When it ended or was last saved, in seconds since 1970. A window does not change that. */
double rank_end_date(const json_t *facts);
/* When it entered MPI_Finalize, or else ended. */
double rank_mpi_end_date(const json_t *facts);
